# SPDX-License-Identifier: GPL-2.0
#
# Read by kbuild in the directory that scripts/build-module.sh lays out:
# stock/ is the seamed stock driver, stock_origin.h says where that came from,
# probes.h is the result of the compile probes, and ixgbe/, common/ and include/
# link to this project's files.

# kbuild's "clean", which DKMS runs on the top directory, reads no configuration.
ifneq ($(if $(wildcard $(src)/probes.h),,$(CONFIG_MODULES)),)
$(error run "make" in the top directory: it prepares the stock source first)
endif

# The stock Makefile knows which objects this kernel's configuration needs.
-include $(src)/stock/Makefile
stock-objects := $(addprefix stock/,$(ixgbe-objs) $(ixgbe-y))
subdir-ccflags-y :=
ixgbe-objs :=

objects-in = $(patsubst $(src)/%.c,%.o,\
	$(sort $(wildcard $(src)/$(1)/*.c $(src)/$(1)/*/*.c)))
driver-objects := $(call objects-in,ixgbe)
common-objects := $(call objects-in,common)

obj-m := ixgbe.o
ixgbe-y := $(stock-objects) $(driver-objects) $(common-objects)

stock-flags := -I$(src)/stock -I$(src)/include/compat/absent \
	       -include $(src)/probes.h \
	       -include $(src)/include/compat/stock.h \
	       -include $(src)/ixgbe/seams.h
common-flags := -I$(src)/include -I$(src)/stock/kernel \
		-include $(src)/probes.h \
		-include $(src)/include/compat.h \
		-DIXGBE_BULK_VERSION='"$(shell cat $(src)/VERSION)"'
driver-flags := -I$(src) -I$(src)/ixgbe -I$(src)/stock $(common-flags)

$(foreach kind,stock driver common,$(foreach o,$($(kind)-objects), \
	$(eval CFLAGS_$(o) = $$($(kind)-flags))))

# A kernel with CONFIG_GCOV_KERNEL measures the coverage of our files alone.
$(foreach o,$(driver-objects) $(common-objects),$(eval GCOV_PROFILE_$(o) := y))

# BTF is made from DWARF.
ifneq ($(IXGBE_DWARF),1)
ccflags-y += -g0
endif

# For the steps that scripts/build-module.sh takes after kbuild.
always-y += tools.sh
$(obj)/tools.sh: FORCE
	@printf "%s='%s'\n" STRIP '$(STRIP)' LLVM_OBJCOPY '$(OBJCOPY)' \
		PAHOLE_FLAGS '$(PAHOLE_FLAGS)' >$@
