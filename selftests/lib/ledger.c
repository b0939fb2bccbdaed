// SPDX-License-Identifier: GPL-2.0
#include "ledger.h"

#include "bpf/ledger.h"

static struct ledger *ledger;

static void attach_all(struct bpf_object *object)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object)
		if (!bpf_program__attach(program))
			must(-1, "attach %s", bpf_program__name(program));
}

/*
 * The kernel drops an event that interrupts the same program on its CPU. A
 * second copy of the programs, on the same globals, then gets it.
 */
static void start_tracing(void)
{
	struct bpf_object *first = object_open_for_good("ledger");
	struct bpf_object *second = object_open_for_good("ledger");

	ledger = object_load(first);
	must_succeed(bpf_map__reuse_fd(object_map(second, ".bss"),
				       bpf_map__fd(object_map(first, ".bss"))),
		     "share the ledger");
	object_load(second);
	attach_all(first);
	attach_all(second);
}

static long pages_in(enum page_state state)
{
	const __u8 *at = ledger->state, *end = at + LEDGER_PAGES;
	long count = 0;

	for (; (at = memchr(at, state, end - at)); at++)
		count++;
	return count;
}

long ledger_pages(void)
{
	return pages_in(PAGE_POOLED) + pages_in(PAGE_RELEASED) +
	       pages_in(PAGE_OF_ARENA);
}

void ledger_check_frees(void)
{
	if (LIVE(ledger->freed_mapped))
		fail("%llu pages were freed while mapped",
		     ledger->freed_mapped);
}

static void check_balance(void *unused)
{
	struct waiter waiter = {};

	if (case_has_failed())
		return;
	context("giving back the Rx memory");
	env_check_leaks();
	while (ledger_pages())
		if (!keep_waiting(&waiter))
			fail("never freed: %ld pages of pools, %ld of arenas",
			     pages_in(PAGE_POOLED) + pages_in(PAGE_RELEASED),
			     pages_in(PAGE_OF_ARENA));
	ledger_check_frees();
}

void ledger_env_setup(struct env want)
{
	want.model = true;
	env_take_down();
	if (model_of(&netif) < 0)
		skip("needs the emulated NIC");
	if (!ledger)
		start_tracing();
	memset(ledger, 0, sizeof(*ledger));
	env_setup(want);
	/* A freed skb that waits for its CPU's next poll looks like a leak. */
	file_override(0, "/proc/sys/net/core/skb_defer_max");
	defer(check_balance, NULL);
}
