# SPDX-License-Identifier: GPL-2.0
# The driver's own headers, compiled for user space against shim/.

PROGS += ring_math sg_cursor
ring_math_SRCS := unit/ring_math.c
sg_cursor_SRCS := unit/sg_cursor.c
ring_math_CFLAGS := -Iunit/shim -I../include
sg_cursor_CFLAGS := $(ring_math_CFLAGS)
