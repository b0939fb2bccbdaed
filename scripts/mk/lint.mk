# SPDX-License-Identifier: GPL-2.0

.PHONY: lint

lint: ## run all linters; FILES="..." limits them to some files or directories
	@scripts/lint.sh $(foreach file,$(FILES),$(call quote,$(file)))
