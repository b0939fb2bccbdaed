# SPDX-License-Identifier: GPL-2.0

.PHONY: dist deb

dist: ## write build/ixgbe-bulk-<version>.tar.gz, standalone, with dkms.conf
	@scripts/dist.sh

deb: dist ## write build/ixgbe-bulk-dkms_<version>_all.deb
	@scripts/deb.sh
