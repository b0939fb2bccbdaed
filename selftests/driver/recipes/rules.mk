# SPDX-License-Identifier: GPL-2.0
PROGS += recipes
recipes_SRCS := $(wildcard driver/recipes/*.c)
BPF_SRCS += $(wildcard ../Documentation/examples/*.bpf.c)

EXTRA += $(O)/recipes.md
$(O)/recipes.md: ../Documentation/recipes.md
	@install -D -m 644 $< $@
