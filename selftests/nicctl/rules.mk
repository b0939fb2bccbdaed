# SPDX-License-Identifier: GPL-2.0
PROGS += nicctl
nicctl_SRCS := nicctl/nicctl.c
