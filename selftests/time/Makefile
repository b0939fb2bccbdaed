# SPDX-License-Identifier: GPL-2.0
# Builds the two runners and the kernel glue into OUT. timing/build.py also sets
# KDIR, the kernel's headers, and DPDK, the private headers of DPDK.

CFLAGS := -std=gnu11 -D_GNU_SOURCE -O2 -g -I. -Wall -Wextra -Wshadow -Werror \
	-Wno-unused-parameter -Wno-sign-compare
HEADERS := $(wildcard *.h runner/*.h) Makefile
COMMON := $(patsubst %,$(OUT)/%.o,main frame measure nic)

DPDK_INCLUDES := drivers/net/ixgbe drivers/bus/pci lib/eal/include lib/ethdev
DPDK_LIBS := net_ixgbe bus_pci pci security cryptodev hash rcu ethdev meter net \
	mbuf mempool ring eal telemetry kvargs log

.PHONY: all glue
.DELETE_ON_ERROR:
all: $(OUT)/run-module $(OUT)/run-dpdk glue

$(OUT)/%.o: runner/%.c $(HEADERS)
	$(CC) $(CFLAGS) -c -o $@ $<

# The driver's structures depend on the options that DPDK builds it with.
$(OUT)/dpdk.o: CFLAGS += -O3 $(shell pkg-config --cflags libdpdk) \
	$(addprefix -isystem $(DPDK)/,$(DPDK_INCLUDES)) \
	-DALLOW_EXPERIMENTAL_API -DALLOW_INTERNAL_API -DRTE_LIBRTE_IXGBE_BYPASS

$(OUT)/run-module: $(COMMON) $(OUT)/module.o
	$(CC) -o $@ $^

$(OUT)/run-dpdk: $(COMMON) $(OUT)/dpdk.o
	$(CC) -o $@ $^ -Wl,--whole-archive -l:librte_mempool_ring.a \
		-Wl,--no-whole-archive $(DPDK_LIBS:%=-l:librte_%.a) \
		-lbsd -lfdt -lm -lnuma

# kbuild writes objects beside their sources, so it gets links to them.
glue:
	@mkdir -p $(OUT)/kernel
	@find $(OUT)/kernel -type l -delete
	@ln -sr kernel/* *.h $(OUT)/kernel
	$(MAKE) -C $(KDIR) M=$(OUT)/kernel glue.o
