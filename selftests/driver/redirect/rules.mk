# SPDX-License-Identifier: GPL-2.0
KSELFTESTS += redirect
redirect_SRCS := $(filter-out %.bpf.c,$(wildcard driver/redirect/*.c))
redirect_LIBS := -lz
BPF_SRCS += $(wildcard driver/redirect/*.bpf.c)
