# SPDX-License-Identifier: GPL-2.0
PROGS += soak
soak_SRCS := $(filter-out %.bpf.c,$(wildcard soak/*.c))
BPF_SRCS += soak/scatter.bpf.c
