# SPDX-License-Identifier: GPL-2.0
# Builds the test programs into one flat directory, O.
#
# Each *.c here is a kselftest program, linked with lib/*.c; each bpf/*.bpf.c
# becomes $(O)/bpf/*.bpf.o. A subdirectory joins in with a rules.mk that sets:
#
#   PROGS += name           a program, $(O)/name
#   name_SRCS := dir/a.c    its sources, relative to this directory
#   name_CFLAGS, name_LIBS  its own flags, if any
#   BPF_SRCS += dir/b.bpf.c a BPF object
#   EXTRA += $(O)/file      anything else, by a rule of the fragment's own

O ?= $(abspath ../build/selftests)
CLANG ?= clang
CFLAGS ?= -O2 -g

WARNINGS := -Wall -Wextra -Wshadow -Wno-unused-parameter -Wno-sign-compare \
	-Wno-missing-field-initializers -Werror
ALL_CFLAGS = -std=gnu11 -D_GNU_SOURCE -pthread -I. $(WARNINGS) $(CFLAGS)
BPF_CFLAGS := -target bpf -mcpu=v3 -O2 -g -Wall -Werror -I. \
	-idirafter /usr/include/$(shell $(CC) -print-multiarch)
LIBS := -lxdp -lbpf -lmnl

TEST_GEN_PROGS := $(basename $(wildcard *.c))
PROGS := $(TEST_GEN_PROGS)
BPF_SRCS := $(wildcard bpf/*.bpf.c)
EXTRA :=

.PHONY: all bpf-objects clean
.DELETE_ON_ERROR:
all:

include $(wildcard */rules.mk vm/*/rules.mk)

objects = $(patsubst %.c,$(O)/obj/%.o,$(1))
bpf_object = $(O)/bpf/$(notdir $(1:.c=.o))

all: $(addprefix $(O)/,$(PROGS)) bpf-objects $(EXTRA)
bpf-objects: $(foreach src,$(BPF_SRCS),$(call bpf_object,$(src)))

$(O)/obj/%.o: %.c
	@mkdir -p $(@D)
	@echo "  CC      selftests/$<"
	@$(CC) $(ALL_CFLAGS) $(OWN_CFLAGS) -MMD -MP -c -o $@ $<

$(O)/obj/lib.a: $(call objects,$(wildcard lib/*.c))
	@rm -f $@
	@$(AR) rcs $@ $^

# Renamed into place, because a running VM may be reading the old file.
define program
$(1)_OBJS := $(call objects,$(or $($(1)_SRCS),$(1).c))
$$($(1)_OBJS): OWN_CFLAGS := $($(1)_CFLAGS)
$(O)/$(1): $$($(1)_OBJS) $(O)/obj/lib.a
	@$$(CC) $$(ALL_CFLAGS) $$(LDFLAGS) -o $$@.new $$^ \
		-Wl,--as-needed $$(LIBS) $($(1)_LIBS)
	@mv $$@.new $$@
endef
$(foreach prog,$(PROGS),$(eval $(call program,$(prog))))

define bpf_program
$(call bpf_object,$(1)): $(1) $(wildcard bpf/*.h $(dir $(1))*.h)
	@mkdir -p $$(@D)
	@echo "  BPF     selftests/$$<"
	@$$(CLANG) $$(BPF_CFLAGS) -c -o $$@ $$<
endef
$(foreach src,$(BPF_SRCS),$(eval $(call bpf_program,$(src))))

clean:
	rm -rf $(O)

-include $(shell find $(O)/obj -name '*.d' 2>/dev/null)
