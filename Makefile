# SPDX-License-Identifier: GPL-2.0
#
# "make help" lists the targets; Documentation/dev/building.md describes the build.

MAKEFLAGS += --no-print-directory --no-builtin-rules
.DEFAULT_GOAL := all

KVER ?=
KDIR ?=
STOCK ?=
DEBUG_INFO ?=
VMLINUX ?=
export KVER KDIR STOCK DEBUG_INFO VMLINUX

# quote: $(1) as one shell word.
quote = '$(subst ','\'',$(1))'
# given: not empty if the variable named $(1) was set on the command line.
given = $(filter command line,$(origin $(1)))

# Only kbuild's own options are handed on, so that none of this project's
# variables can collide with one of the kernel's.
kbuild-options = $(foreach v,ARCH CC CROSS_COMPILE KCFLAGS LD LLVM V W, \
	$(if $(call given,$(v)),$(call quote,$(v)=$($(v)))))

ifneq ($(and $(call given,KERNEL),$(if $(MAKECMDGOALS),,default)),)
$(error KERNEL= picks the test VM's kernel: use "make module KERNEL=$(KERNEL)", \
	or KVER=<release> for an installed kernel)
endif

ifneq ($(filter-out 0 1,$(DEBUG_INFO))$(word 2,$(DEBUG_INFO)),)
$(error DEBUG_INFO=$(DEBUG_INFO) is neither 0 nor 1)
endif

# kbuild passes over what it does not understand of these two.
ifneq ($(and $(call given,V),$(shell echo $(call quote,$(V)) | tr -d 012)),)
$(error V=$(V) is not made of kbuild's 0, 1 and 2)
endif
ifneq ($(and $(call given,W),$(shell echo $(call quote,$(W)) | tr -d 0123ce)),)
$(error W=$(W) is not made of kbuild's 0, 1, 2, 3, c and e)
endif

.PHONY: all clean help

all: ## build build/<release>/ixgbe.ko for an installed kernel (the default)
	@scripts/build-module.sh $(kbuild-options)

clean: ## remove build/ (the download cache stays)
	rm -rf build .checkpatch-camelcase.*

help: ## list the targets
	@echo 'Targets:'
	@sed -n 's/^\([a-z][a-z0-9-]*\):.*## \(.*\)/\1 \2/p' $(MAKEFILE_LIST) | \
		while read -r name text; do \
			printf '  %-15s %s\n' "$$name" "$$text"; \
		done
	@echo
	@echo 'Variables of the build (Documentation/dev/building.md):'
	@echo '  KVER=<release>  an installed kernel; default: the running one'
	@echo '  KDIR=<dir>      a headers directory, in place of KVER'
	@echo '  STOCK=<path>    kernel tree or tarball with the stock ixgbe source'
	@echo '  DEBUG_INFO=1    keep DWARF in the module'
	@echo '  VMLINUX=<file>  the kernel, for BTF, if it is not installed'
	@echo 'Variables of the VM targets: see Documentation/dev/testing.md'

include $(sort $(wildcard scripts/mk/*.mk))
