// SPDX-License-Identifier: GPL-2.0
/*
 * One inline counter for each translated instruction. A counter for each block
 * would be cheaper, but under -icount QEMU leaves a block at every MMIO access
 * and runs the rest as a new one, which would count that rest twice.
 */
#include "plugin.h"

#define CHUNK_INSNS	16384
#define MAX_INSN_SIZE	15

struct insn {
	uint64_t addr;
	uint8_t size;
	uint8_t bytes[MAX_INSN_SIZE];
};

/* Translated code points into a scoreboard, so they are added, never grown. */
struct chunk {
	struct chunk *next;
	struct qemu_plugin_scoreboard *runs;
	unsigned int used;
	struct insn insns[CHUNK_INSNS];
};

static struct chunk *chunks;

/* Only after QEMU has dropped all translated code. */
void insns_forget(void)
{
	while (chunks) {
		struct chunk *c = chunks;

		chunks = c->next;
		qemu_plugin_scoreboard_free(c->runs);
		g_free(c);
	}
}

static struct chunk *chunk_with_room(void)
{
	struct chunk *c = chunks;

	if (c && c->used < CHUNK_INSNS)
		return c;

	c = g_malloc0(sizeof(*c));
	c->runs = qemu_plugin_scoreboard_new(CHUNK_INSNS * sizeof(uint64_t));
	c->next = chunks;
	chunks = c;
	return c;
}

static qemu_plugin_u64 counter(const struct chunk *c, unsigned int i)
{
	return (qemu_plugin_u64){ c->runs, i * sizeof(uint64_t) };
}

static void on_run(unsigned int cpu, void *runs)
{
	++*(uint64_t *)runs;
}

/*
 * With one thread for several CPUs, QEMU 10.0 emits wrong code for an inline
 * counter (it scales the constant CPU number in place), so call out there.
 */
static void add_counter(struct qemu_plugin_insn *insn, qemu_plugin_u64 runs)
{
	const enum qemu_plugin_cb_flags flags = QEMU_PLUGIN_CB_NO_REGS;
	const enum qemu_plugin_op add = QEMU_PLUGIN_INLINE_ADD_U64;
	char *first_cpu = qemu_plugin_scoreboard_find(runs.score, 0);

	if (qemu_plugin_num_vcpus() > 1)
		qemu_plugin_register_vcpu_insn_exec_cb(insn, on_run, flags,
						       first_cpu + runs.offset);
	else
		qemu_plugin_register_vcpu_insn_exec_inline_per_vcpu(insn, add,
								    runs, 1);
}

void insns_instrument(struct qemu_plugin_insn *insn)
{
	struct chunk *c = chunk_with_room();
	struct insn *i = &c->insns[c->used];

	i->addr = qemu_plugin_insn_vaddr(insn);
	i->size = qemu_plugin_insn_data(insn, i->bytes, sizeof(i->bytes));
	add_counter(insn, counter(c, c->used++));
}

void insns_open(void)
{
	for (struct chunk *c = chunks; c; c = c->next)
		memset(qemu_plugin_scoreboard_find(c->runs, 0), 0,
		       CHUNK_INSNS * sizeof(uint64_t));
}

static void write_insn(FILE *out, const struct insn *i, uint64_t runs)
{
	fprintf(out, "insn %" PRIx64 " %" PRIu64 " ", i->addr, runs);
	for (int n = 0; n < i->size; n++)
		fprintf(out, "%02x", i->bytes[n]);
	fputc('\n', out);
}

/* An address appears once for each block that holds it. */
void insns_write(FILE *out)
{
	for (struct chunk *c = chunks; c; c = c->next) {
		for (unsigned int i = 0; i < c->used; i++) {
			uint64_t runs = qemu_plugin_u64_get(counter(c, i), 0);

			if (runs)
				write_insn(out, &c->insns[i], runs);
		}
	}
}
