# SPDX-License-Identifier: GPL-2.0
KSELFTESTS += sriov
sriov_SRCS := $(wildcard driver/sriov/*.c)
