// SPDX-License-Identifier: GPL-2.0
/*
 * Every way in which our driver is meant to differ from stock. An entry does
 * not excuse a difference but demands it: it turns stock's outcome into the one
 * that ours must have.
 */
#include <fnmatch.h>
#include <limits.h>
#include <sys/param.h>

#include "idle.h"
#include "lib/meminfo.h"
#include "predict.h"
#include "registers.h"

#define PAGE		4096
#define STOCK_HEADROOM	192
#define HARDWARE_MIN	17
/* Values of skb->ip_summed */
#define CHECKSUM_NONE		0
#define CHECKSUM_UNNECESSARY	1
#define CHECKSUM_COMPLETE	2
/* What else the kernel does meanwhile moves its memory by less than this. */
#define NOISE_KB	384
/* An XDP ring's copy area and state, and what each kind of ring keeps */
#define XDP_RING_KB		96
#define XDP_DESCRIPTOR_BYTES	152
#define RX_DESCRIPTOR_BYTES	144

struct comparison {
	const struct input *input;
	const struct layout *layout;
	const long *stock;
	struct range *want;
};

static void shift(struct range *range, long by)
{
	range->least += by;
	range->most += by;
}

static unsigned int stock_buffer(const struct layout *layout)
{
	return layout->mtu > ETH_DATA_LEN ? PAGE : PAGE / 2;
}

static bool is_copied(const struct input *input)
{
	return input->destination == TO_STACK &&
	       final_len(input) <= input->tuning.rx_copybreak;
}

static bool has_whole_pages(const struct layout *layout)
{
	return (layout->whole_pages || layout->mtu > ETH_DATA_LEN) &&
	       !layout->legacy_rx;
}

static bool in_whole_page(const struct input *input)
{
	return has_whole_pages(&input->layout) && !is_copied(input);
}

static bool multi_buffer(const struct comparison *c)
{
	if (!c->stock[ATTACH_ERRNO] || c->layout->mtu <= PLAIN_MTU_MAX)
		return false;
	c->want[ATTACH_ERRNO] = exactly(0);
	c->want[HAS_PROGRAM] = exactly(1);
	return true;
}

/* Whether our program gets as far as its verdict, as things stand */
static bool has_verdict(const struct comparison *c)
{
	return c->stock[PROGRAM_RUNS] && !c->want[HELPER_FAILURES].most;
}

/* Stock has no XDP rings on a port without a program. */
static bool goes_to_bare_port(const struct comparison *c)
{
	return c->input->destination == TO_OTHER_PORT &&
	       !c->layout->peer_program;
}

static bool room_for_programs(const struct comparison *c)
{
	bool fits = program_fits(c->input, XDP_PACKET_HEADROOM, PAGE);

	if (!c->stock[PROGRAM_RUNS] || !has_whole_pages(c->layout) ||
	    fits == program_fits(c->input, STOCK_HEADROOM,
				 stock_buffer(c->layout)))
		return false;
	if (fits)
		predict_verdict(c->input, c->want);
	else
		predict_helper_failure(c->want);
	return true;
}

static bool legacy_rx_forwards(const struct comparison *c)
{
	enum destination to = c->input->destination;

	if (!c->layout->legacy_rx || !has_verdict(c) || !c->stock[EXCEPTIONS] ||
	    to < TO_XDP_TX || to > TO_CPUMAP)
		return false;
	predict_verdict(c->input, c->want);
	return true;
}

static bool target_without_program(const struct comparison *c)
{
	if (!has_verdict(c) || !goes_to_bare_port(c) || c->layout->no_xdp_rings)
		return false;
	predict_verdict(c->input, c->want);
	return true;
}

static bool padded_runts(const struct comparison *c)
{
	enum destination to = c->input->destination;

	if (!has_verdict(c) || final_len(c->input) >= HARDWARE_MIN ||
	    to < TO_XDP_TX || to > TO_OTHER_PORT || goes_to_bare_port(c))
		return false;
	predict_verdict(c->input, c->want);
	return true;
}

/* Whether stock made an skb, and the entries above have left that as it was */
static bool same_skb(const struct comparison *c)
{
	return c->stock[TRUESIZE] && c->want[TRUESIZE].most &&
	       c->want[TRUESIZE].least == c->want[TRUESIZE].most;
}

static bool whole_page_skb(const struct comparison *c)
{
	long more = PAGE - stock_buffer(c->layout);

	if (!same_skb(c) || !in_whole_page(c->input))
		return false;
	shift(&c->want[HEADROOM], XDP_PACKET_HEADROOM - STOCK_HEADROOM);
	shift(&c->want[TAILROOM], more - XDP_PACKET_HEADROOM + STOCK_HEADROOM);
	shift(&c->want[TRUESIZE], more);
	return true;
}

static bool whole_page_sockets(const struct comparison *c)
{
	long held = c->stock[DATAGRAMS_HELD];
	/* Stock also lends the spare half of each page in its ring. */
	long halves = held + MIN(held, c->layout->ring);

	if (!held || !in_whole_page(c->input) ||
	    stock_buffer(c->layout) == PAGE)
		return false;
	if (c->input->kind == INPUT_SOCKET)
		c->want[DATAGRAMS_HELD] = (struct range){ held / 2,
							  held * 55 / 100 };
	else if (c->input->flows == 1)
		c->want[MEMORY_KB].most += halves * (PAGE / 2) / 1024;
	return true;
}

static bool checksum_withheld(const struct comparison *c)
{
	const struct input *input = c->input;

	if (!same_skb(c) || input->destination != TO_STACK ||
	    c->stock[IP_SUMMED] != CHECKSUM_UNNECESSARY ||
	    (!input->tail && abs(input->head) < 8))
		return false;

	/* GRO checks the sum itself, and leaves its own verdict. */
	c->want[IP_SUMMED] = exactly(CHECKSUM_NONE);
	if (input->tuning.gro)
		c->want[IP_SUMMED].most = CHECKSUM_COMPLETE;
	if (c->stock[BAD_UDP_CHECKSUM]) {
		c->want[DATAGRAM_LEN] = exactly(0);
		c->want[DATAGRAM_BYTES] = exactly(0);
	}
	return true;
}

/* A copy that is followed by one for another socket pins a whole page. */
static bool held_apart_from_ring(const struct comparison *c)
{
	long size = is_copied(c->input) && c->input->flows > 1 ?
		    PAGE : stock_buffer(c->layout);

	if (c->input->kind != INPUT_BACKLOG || c->layout->legacy_rx)
		return false;
	c->want[MEMORY_KB].most +=
		MIN(c->stock[DATAGRAMS_HELD], c->layout->ring) * size / 1024;
	return true;
}

static bool measures_memory(const struct input *input)
{
	return input->kind == INPUT_RESTART || input->kind == INPUT_REST ||
	       input->kind == INPUT_BACKLOG;
}

static bool ring_state(const struct comparison *c)
{
	long bytes = RX_DESCRIPTOR_BYTES + cpus_online() * XDP_DESCRIPTOR_BYTES;

	if (!measures_memory(c->input))
		return false;
	c->want[MEMORY_KB].most += cpus_online() * XDP_RING_KB +
				   c->layout->ring * bytes / 1024;
	return true;
}

static bool whole_page_ring(const struct comparison *c)
{
	if (!measures_memory(c->input) || !has_whole_pages(c->layout) ||
	    stock_buffer(c->layout) == PAGE)
		return false;
	c->want[MEMORY_KB].most += c->layout->ring * PAGE / 1024;
	return true;
}

/* Stock forgets DROP_EN when it restarts a queue for a socket. */
static bool drops_as_told(const struct comparison *c)
{
	if (c->input->step.operation != SEND_BURST ||
	    !c->stock[REGISTERS_AMISS] || c->stock[SENDS_PAUSE])
		return false;
	c->want[FRAMES_LOST].most = c->input->step.value;
	c->want[RX_MISSED].most = c->input->step.value;
	return true;
}

static bool sends_without_program(const struct comparison *c)
{
	if (c->stock[HAS_PROGRAM] || c->stock[SEND_ERRNO] != EINVAL)
		return false;
	c->want[SEND_ERRNO] = exactly(0);
	c->want[RECEIVE_ERRNO] = exactly(0);
	return true;
}

/* Newer kernels refuse it themselves, unless rx-all is the cause. */
static bool short_chunks_refused(const struct comparison *c)
{
	const struct step *step = &c->input->step;

	if (step->operation != BIND_SOCKET || c->stock[STEP_ERRNO] ||
	    step->value != SOCKET_SHORT_CHUNKS ||
	    (c->stock[MTU] <= PAGE / 2 && !(c->stock[FEATURES] & BIT(RX_ALL))))
		return false;
	c->want[STEP_ERRNO] = exactly(EINVAL);
	return true;
}

static bool more_rules(const struct comparison *c)
{
	const struct step *step = &c->input->step;

	if (step->operation != TRY_RULE || c->stock[STEP_ERRNO] != EINVAL ||
	    !(step->value == RULE_ETHERTYPE ||
	      (step->value == RULE_OTHER_SHAPE && ntuple_has_shapes(&netif))))
		return false;
	c->want[STEP_ERRNO] = exactly(0);
	return true;
}

static bool losses_are_counted(const struct comparison *c)
{
	if (!c->stock[LOST_UNCOUNTED])
		return false;
	c->want[LOST_UNCOUNTED] = exactly(0);
	return true;
}

static bool never_spins(const struct comparison *c)
{
	if (c->stock[IDLE_SOFTIRQS] <= IDLE_EVENTS)
		return false;
	c->want[IDLE_SOFTIRQS].most = IDLE_EVENTS;
	return true;
}

/* They apply in this order, and none with page-pool off. */
static const struct {
	bool (*apply)(const struct comparison *c);
	const char *reason;
} differences[] = {
	{ multi_buffer,
	  "a program that handles frags attaches at any MTU" },
	{ room_for_programs,
	  "in a whole page, programs get XDP's standard headroom" },
	{ legacy_rx_forwards,
	  "XDP_TX and redirects work under legacy-rx" },
	{ target_without_program,
	  "a port takes redirected frames without a program of its own" },
	{ padded_runts,
	  "XDP frames that are too short for the NIC are padded" },
	{ whole_page_skb,
	  "with xdp-whole-pages or a long MTU, an uncopied skb has a page" },
	{ whole_page_sockets,
	  "such an skb costs its socket twice what stock's half page does" },
	{ checksum_withheld,
	  "the NIC's checksum verdict is dropped if a program may outdate it" },
	{ whole_page_ring,
	  "with xdp-whole-pages, a ring takes up to twice stock's memory" },
	{ held_apart_from_ring,
	  "a datagram in a socket does not share its page with the Rx ring" },
	{ ring_state,
	  "each CPU has an XDP ring, and rings remember their buffers" },
	{ drops_as_told,
	  "without pause frames a socket's full queue drops, as any other" },
	{ sends_without_program,
	  "a zero-copy socket can send while the port has no program" },
	{ short_chunks_refused,
	  "a zero-copy socket whose chunks cannot hold the MTU is refused" },
	{ more_rules,
	  "a rule can name an EtherType, or have a second shape" },
	{ losses_are_counted,
	  "frames that the card drops for a full ring count as missed" },
	{ never_spins,
	  "a socket with few chunks and no wakeups keeps no idle CPU busy" },
};

/* Globs, with '#' for a number */
static const struct {
	unsigned int drivers;
	const char *glob;
} messages[] = {
	/* Ours says what it was built from, and how it maps buffers. */
	{ BIT(DRIVER_BULK), "ixgbe *: bulk: stock source: *" },
	{ BIT(DRIVER_BULK), "ixgbe *: bulk: DMA mode *" },
	/* It warns when a port loses the XDP rings that stock never had. */
	{ BIT(DRIVER_BULK), "ixgbe *[!)]: redirected frames are dropped *" },
	/* It gives the reason where the system call cannot. */
	{ BIT(DRIVER_BULK), "ixgbe *: refused: *" },
	{ BIT(DRIVER_STOCK), "ixgbe *: Requested MTU size is not supported *" },
	{ BIT(DRIVER_STOCK), "ixgbe *: Only one mask supported per port" },
	{ BIT(DRIVER_STOCK), "ixgbe *: Unrecognized flow type" },
	{ BIT(DRIVER_STOCK), "ixgbe *: Location out of range" },
	/* Stock says these as it restarts for changes that ours makes live. */
	{ BIT(DRIVER_STOCK), "ixgbe *: Multiqueue *abled: *" },
	{ BIT(DRIVER_STOCK), "ixgbe *: NIC Link is Up *, Flow Control: None" },
	/* The kernel says this once, so to the driver that comes first. */
	{ BIT(DRIVER_STOCK), "Illegal XDP return value *" },
	/* These come at any time, most of them from a slow host. */
	{ ~0U, "hrtimer: interrupt took *" },
	{ ~0U, "clocksource: *" },
	{ ~0U, "sched: *" },
	{ ~0U, "workqueue: * hogged CPU *" },
	{ ~0U, "random: *" },
	{ ~0U, "tsc: *" },
};

static struct range at_most(long most)
{
	return (struct range){ 0, most };
}

/* What depends on timing has a limit, and no one right value. */
static void allow_for_timing(const long *stock, struct range *want)
{
	want[IDLE_VECTORS] = at_most(stock[CHANNELS]);
	want[IDLE_INTERRUPTS] = at_most(IDLE_EVENTS);
	want[IDLE_SOFTIRQS] = at_most(MAX(stock[IDLE_SOFTIRQS], IDLE_EVENTS));
	if (stock[FRAMES_LOST]) {
		want[FRAMES_LOST] = at_most(LONG_MAX);
		want[RX_MISSED] = at_most(LONG_MAX);
	}
}

struct expectation expect(const struct input *input,
			  const struct outcome *stock)
{
	struct expectation want = {};
	const struct comparison comparison = {
		input, &input->layout, stock->trait, want.trait
	};

	for (enum trait t = 0; t < TRAITS; t++)
		want.trait[t] = exactly(stock->trait[t]);
	allow_for_timing(stock->trait, want.trait);
	want.trait[REGISTERS_AMISS] = exactly(0);
	want.trait[MEMORY_KB] = (struct range){
		INT_MIN, meminfo_is_meaningful() ?
			 MAX(stock->trait[MEMORY_KB], 0) + NOISE_KB : INT_MAX
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(differences); i++)
		if (!input->layout.no_page_pool &&
		    differences[i].apply(&comparison))
			want.reasons |= BIT(i);
	return want;
}

const char *intended_reason(unsigned int bit)
{
	return bit < ARRAY_SIZE(differences) ? differences[bit].reason : NULL;
}

bool intended_message(enum driver driver, const char *message)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(messages); i++)
		if ((messages[i].drivers & BIT(driver)) &&
		    !fnmatch(messages[i].glob, message, 0))
			return true;
	return false;
}
