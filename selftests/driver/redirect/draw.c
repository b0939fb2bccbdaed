// SPDX-License-Identifier: GPL-2.0
/*
 * Random programs and maps. An input with an even number has only what must
 * stay in bulk.
 *
 * The core runs the egress program of a poll's first entry on all frames of the
 * poll for that device. So a device has the same program in all its entries,
 * and if it has one, is reached only through them.
 */
#include "input.h"

#define LONGEST_RUN	6

struct drawing {
	unsigned short state[3];
	enum device targets[DEVICES];
	unsigned int target_count;
	unsigned int filter[DEVICES];
	const struct stage *stage;
	bool in_bulk;
};

static int below(struct drawing *d, int limit)
{
	return nrand48(d->state) % limit;
}

/* Mostly 0 */
static int rarely(struct drawing *d, int least, int most)
{
	return below(d, 4) ? 0 : least + below(d, most - least + 1);
}

static enum device draw_target(struct drawing *d)
{
	return d->targets[below(d, d->target_count)];
}

static void draw_targets(struct drawing *d)
{
	unsigned int all = BIT(IN) | BIT(OUT);

	if (d->stage->members)
		all |= BIT(BOND);
	if (!d->in_bulk)
		all |= BIT(VETH);
	/* Nothing orders a bond's frames against those of its members. */
	all &= ~d->stage->members;

	for (enum device device = 0; device < DEVICES; device++) {
		if (!(all & BIT(device)))
			continue;
		d->targets[d->target_count++] = device;
		d->filter[device] = below(d, 2) ? 0 : 1 + below(d, FILTERS);
	}
}

static void draw_map(struct drawing *d, enum map which, struct entry *entries)
{
	bool group = which >= GROUP;
	unsigned int used = 0;

	for (int key = 0; key < (group ? GROUP_KEYS : MAP_KEYS); key++) {
		enum device device = draw_target(d);

		if (!below(d, 6) || (group && d->in_bulk &&
				     (d->filter[device] || used & BIT(device))))
			continue;
		entries[key] = (struct entry){ device, d->filter[device] };
		used |= BIT(device);
	}
}

/*
 * The core asks a bond for a member at once for XDP_TX, but at the flush for a
 * redirect. A round-robin bond would show that order.
 */
static __u32 draw_verdict(struct drawing *d)
{
	return below(d, XDP_TX + !stage_has_mode(d->stage, "balance-rr"));
}

/* With a bond, XDP_TX would spoil the key in the core's next trace event. */
static __u32 draw_egress_verdict(struct drawing *d)
{
	__u32 verdict = below(d, 4) ? XDP_PASS : below(d, XDP_REDIRECT + 2);

	return verdict == XDP_TX && d->stage->members ? XDP_DROP : verdict;
}

static struct turn draw_turn(struct drawing *d)
{
	enum device device = draw_target(d);
	struct turn turn = { BY_MAP };
	int kind = below(d, 10);

	if (kind < 5) {
		turn.map = below(d, 2) ? ARRAY : HASH;
		turn.key = below(d, MAP_KEYS + 1);
		turn.flags = draw_verdict(d);
	} else if (kind < 7) {
		turn.map = below(d, 2) ? GROUP : HASH_GROUP;
		turn.key = below(d, GROUP_KEYS + 1);
		turn.flags = BPF_F_BROADCAST |
			     (below(d, 2) ? BPF_F_EXCLUDE_INGRESS : 0);
	} else if (kind < 9) {
		turn.way = BY_IFINDEX;
		turn.key = !d->filter[device] && below(d, 4) ? device :
			   below(d, 2) ? NO_DEVICE : LOOPBACK;
	} else {
		turn.way = BY_VERDICT;
		turn.key = draw_verdict(d);
	}
	return turn;
}

static void draw_edits(struct drawing *d, struct turn *turn)
{
	int longest_cut = d->stage->mtu ? 1000 : 15;
	/* A bond must not hash the stream's number, which is new each run. */
	int head_cut = d->stage->members ? 0 : 8;

	/* Stock counts a passed frame's bytes after the program, we before. */
	if ((turn->way == BY_VERDICT ? turn->key : turn->flags) != XDP_PASS) {
		turn->edit.head = rarely(d, -ETH_HLEN, head_cut);
		turn->edit.tail = rarely(d, -longest_cut, 20);
	}
	turn->edit.meta = 4 * rarely(d, -4, 0);
	turn->egress_edit.head = rarely(d, -ETH_HLEN, head_cut);
	turn->egress_edit.tail = rarely(d, -longest_cut, 0);
	turn->egress_verdict = draw_egress_verdict(d);
}

void input_draw(struct input *input, const struct stage *stage,
		unsigned int seed, unsigned int number)
{
	struct drawing d = {
		.state = { seed, seed >> 16, number * 64 + (stage - stages) },
		.in_bulk = !(number % 2) && !(stage->members & BIT(VETH)),
		.stage = stage,
	};
	struct turn turn;

	*input = (struct input){
		.turns = TURNS,
		.len = stage->mtu ? RX_BUFFER - 500 : 0,
		.len_max = stage->mtu ? stage->mtu - 100 : 0,
		.sent = { NOT_PREDICTED },
		.must = d.in_bulk ? IN_BULK : 0,
		.may = d.in_bulk ? 0 : IN_BULK | FOR_TARGET | FOR_BROADCAST |
				       FOR_ORDER,
	};
	snprintf(input->name, sizeof(input->name), "random input %u of seed=%u",
		 number, seed);

	draw_targets(&d);
	for (enum map map = 0; map < MAPS; map++)
		draw_map(&d, map, input->entry[map]);
	for (int i = 0, left = 0; i < TURNS; i++) {
		if (!left--) {
			turn = draw_turn(&d);
			left = below(&d, LONGEST_RUN);
		}
		input->turn[i] = turn;
		draw_edits(&d, &input->turn[i]);
	}
}
