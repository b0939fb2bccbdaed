# SPDX-License-Identifier: GPL-2.0
#
# Targets that use the test VM. Documentation/dev/testing.md has their variables.

RIG = $(if $(call given,KVER)$(call given,KDIR),$(error KVER and KDIR name an \
	installed kernel: use plain "make" with them, or KERNEL=<series> here)) \
	selftests/vm/run

# rig-option: --$(2)=<value>, if the variable named $(1) was given one on the
# command line. Names this short also occur in environments by chance.
rig-option = $(if $(call given,$(1)),$(if $(value $(1)), \
	$(call quote,--$(2)=$(value $(1)))))
rig-nic = $(call rig-option,NIC,nic)
rig-machine = $(call rig-option,KERNEL,kernel) $(call rig-option,DMA,dma) \
	$(call rig-option,CPUS,cpus) $(call rig-option,CARDS,cards) $(rig-nic)

# Keep make from expanding the guest's $NETIF and the like.
unexport CMD

.PHONY: module vm test test-quick test-kernels test-upstream

module: ## build ixgbe.ko for a VM kernel: KERNEL=6.1, 6.12 (default), 7.2 or 7.3
	@$(RIG) module $(call rig-option,KERNEL,kernel) $(kbuild-options)

vm: ## a shell in the VM, or run CMD there: KERNEL, DMA, CPUS, CARDS, NIC, DRIVER
	@$(RIG) boot $(rig-machine) $(call rig-option,DRIVER,driver) \
		$(if $(call given,CMD),-- $(call quote,$(value CMD)))

test: ## run the selftests in the VM: KERNEL, DMA, CPUS, CARDS, NIC, BOOT, TESTS, ALL=1
	@$(RIG) test $(rig-machine) $(call rig-option,BOOT,boot) \
		$(call rig-option,TESTS,tests) $(call rig-option,ALL,all) \
		$(if $(filter test-build,$^),--also=build/test-build.tap)

test-quick: ## the main paths in one boot, to run after each edit: KERNEL, DMA, NIC
	@$(RIG) test $(rig-machine) --boot=quick

test-kernels: ## build for and boot each kind of kernel in Debian's archive: KERNEL
	@$(RIG) matrix $(call rig-option,KERNEL,kernel)

test-upstream: ## run others' test suites on stock and ours: KERNEL, NIC, TESTS, DRIVER
	@PYTHONPATH=selftests/upstream $(RIG) python -m upstream \
		$(call rig-option,KERNEL,kernel) $(call rig-option,TESTS,tests) \
		$(call rig-option,DRIVER,driver) $(rig-nic)
