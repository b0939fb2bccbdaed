# SPDX-License-Identifier: GPL-2.0

.PHONY: lint cli-bpf

lint: ## run all linters; FILES="..." limits them to some files or directories
	@scripts/lint.sh $(foreach file,$(FILES),$(call quote,$(file)))

cli-bpf: ## compile the command's XDP programs, whose object is committed
	@scripts/cli-bpf.sh cli/ixgbe_bulk/programs.bpf.o
