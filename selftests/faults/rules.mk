# SPDX-License-Identifier: GPL-2.0
PROGS += faults
faults_SRCS := $(wildcard faults/*.c) soak/feeder.c soak/ledger.c soak/traffic.c
