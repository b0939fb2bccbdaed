# SPDX-License-Identifier: GPL-2.0

.PHONY: install uninstall

install: ## put the module into updates/; signs with SIGN_KEY= and SIGN_CERT=
	@scripts/install.sh install $(kbuild-options)

uninstall: ## undo "make install"
	@scripts/install.sh uninstall
