# SPDX-License-Identifier: GPL-2.0
PROGS += epilogue
epilogue_SRCS := debug/epilogue.c
