# SPDX-License-Identifier: GPL-2.0
# The benchmark's guest program, and its plugin for the QEMU in QEMU_SOURCE.

PROGS += bench-guest
bench-guest_SRCS := $(filter-out %.bpf.c,$(wildcard bench/guest/*.c))
bench-guest_LIBS := -lxdp
BPF_SRCS += bench/guest/bench.bpf.c

PROGS += bench_misses
bench_misses_SRCS := bench/misses-test.c bench/plugin/caches.c \
	bench/plugin/iotlb.c bench/plugin/lru.c

$(O)/bench-plugin.so: $(wildcard bench/plugin/* bench/*.h nic/qemu/*.h)
	@mkdir -p $(@D)
	@echo "  CC      selftests/bench/plugin"
	@$(CC) $(ALL_CFLAGS) -shared -fPIC -flto -fvisibility=hidden \
		-isystem $(QEMU_SOURCE)/include/qemu -o $@ $(filter %.c,$^) \
		$$(pkg-config --cflags --libs glib-2.0)
