// SPDX-License-Identifier: GPL-2.0
/* The inputs whose result is known, with the devices that they need. */
#include "input.h"

#define ALL		TURNS
#define HALF		(TURNS / 2)
#define THIRD		(TURNS / 3)
#define PORTS		(BIT(IN) | BIT(OUT))
#define EXCLUDE		BPF_F_EXCLUDE_INGRESS
#define INVALID		(XDP_REDIRECT + 1)
#define JUMBO		9000

#define FILTERED(verdict, ...) \
	{ BY_MAP, ARRAY, 0, .egress_verdict = verdict, __VA_ARGS__ }

static void lose_link(const struct input *unused)
{
	model_set(model_of(&peer), MODEL_LINK_LOST, true);
	WAIT_FOR(!port_state(&peer).carrier);
}

static void take_down(const struct input *unused)
{
	port_set_up(&peer, false);
}

static void shorten_mtu(const struct input *unused)
{
	port_set_mtu(&peer, ETH_DATA_LEN);
	env_settle();
}

static void hash_by(const struct input *input)
{
	bond_set("xmit_hash_policy", input->name);
}

static void activate_in(const struct input *unused)
{
	bond_set("active_slave", netif.name);
}

static void activate_out(const struct input *unused)
{
	bond_set("active_slave", peer.name);
}

static const struct input port_inputs[] = {
	{ "a devmap, a hash and bpf_redirect()",
	  { TO_MAP(ARRAY, 0), TO_MAP(HASH, 1), TO_DEVICE(OUT), TO_DEVICE(IN) },
	  .entry = { [ARRAY][0] = { OUT }, [HASH][1] = { OUT } },
	  .sent = { [IN] = ALL / 4, [OUT] = ALL * 3 / 4 }, .must = IN_BULK },
	{ "more entries than a poll remembers",
	  { TO_MAP(ARRAY, 0), TO_MAP(ARRAY, 1), TO_MAP(ARRAY, 2),
	    TO_MAP(ARRAY, 3), TO_MAP(ARRAY, 4), TO_MAP(ARRAY, 5),
	    TO_MAP(ARRAY, 6), TO_MAP(ARRAY, 7), TO_MAP(ARRAY, 8),
	    TO_MAP(ARRAY, 9), TO_MAP(ARRAY, 10), TO_MAP(ARRAY, 11) },
	  .entry[ARRAY] = { [0 ... 8] = { OUT }, [9 ... 11] = { IN, 1 } },
	  .sent = { [IN] = ALL / 4, [OUT] = ALL * 3 / 4 }, .must = IN_BULK },
	{ "each error",
	  { TO_DEVICE(OUT), VERDICT(XDP_REDIRECT), TO_DEVICE(NO_DEVICE),
	    TO_DEVICE(LOOPBACK), TO_MAP(ARRAY, 1), VERDICT(INVALID) },
	  .sent[OUT] = ALL / 6, .must = IN_BULK },
	/* The second is sent, but is too long for the port that receives it. */
	{ "the longest frame, and longer ones",
	  { TO_DEVICE(OUT), TO_DEVICE(OUT, .edit.head = -4),
	    TO_DEVICE(OUT, .edit.head = -5) }, .len = ETH_FRAME_LEN,
	  .sent[OUT] = THIRD, .must = IN_BULK },
	{ "broadcasts that are too long for their targets",
	  { TO_ALL(GROUP, 0, .edit.head = -5), TO_ALL(GROUP, 0),
	    TO_ALL(GROUP, EXCLUDE, .edit.head = -5) }, .len = ETH_FRAME_LEN,
	  .entry[GROUP] = { { IN }, { OUT } },
	  .sent = { [IN] = THIRD, [OUT] = THIRD }, .must = IN_BULK },
	{ "each verdict of an egress program",
	  { FILTERED(XDP_PASS), FILTERED(XDP_DROP), FILTERED(XDP_ABORTED),
	    FILTERED(XDP_TX), FILTERED(XDP_REDIRECT), FILTERED(INVALID) },
	  .entry[ARRAY][0] = { OUT, 1 }, .sent[OUT] = ALL / 6,
	  .must = IN_BULK },
	{ "an egress program that edits",
	  { FILTERED(XDP_PASS, .egress_edit.head = -ETH_HLEN),
	    FILTERED(XDP_PASS, .egress_edit.tail = 50),
	    FILTERED(XDP_PASS, .edit.meta = -8, .egress_edit.tail = -30) },
	  .entry[ARRAY][0] = { OUT, 2 }, .sent[OUT] = ALL, .must = IN_BULK },
	{ "broadcasts",
	  { TO_ALL(GROUP, 0), TO_ALL(HASH_GROUP, 0), TO_DEVICE(OUT) },
	  .entry = { [GROUP ... HASH_GROUP] = { { IN }, {}, { OUT } } },
	  .sent = { [IN] = 2 * THIRD, [OUT] = ALL }, .must = IN_BULK },
	{ "broadcasts that leave the ingress out",
	  { TO_ALL(GROUP, EXCLUDE), TO_ALL(GROUP, 0),
	    TO_ALL(HASH_GROUP, EXCLUDE), TO_ALL(HASH, 0) },
	  .entry = { [GROUP] = { { IN }, { OUT } }, [HASH_GROUP] = { { IN } } },
	  .sent = { [IN] = ALL / 4, [OUT] = HALF }, .must = IN_BULK },
	{ "a broadcast with an egress program", { TO_ALL(GROUP, 0) },
	  .entry[GROUP] = { { IN, 1 }, { OUT } },
	  .sent = { [IN] = ALL, [OUT] = ALL }, .must = FOR_BROADCAST },
	{ "frames before and behind a broadcast with a duplicate",
	  { TO_DEVICE(OUT), TO_ALL(GROUP, 0), TO_DEVICE(OUT) },
	  .entry[GROUP] = { { OUT }, { OUT } }, .sent[OUT] = 4 * THIRD,
	  .must = IN_BULK | FOR_BROADCAST | FOR_ORDER },
	{ "a broadcast with a veth", { TO_ALL(GROUP, 0) },
	  .entry[GROUP] = { { OUT }, { VETH } },
	  .sent = { [OUT] = ALL, [VETH] = ALL }, .must = FOR_TARGET },
	{ "a veth beside a port", { TO_DEVICE(VETH), TO_DEVICE(OUT) },
	  .sent = { [OUT] = HALF, [VETH] = HALF },
	  .must = IN_BULK | FOR_TARGET },
	/* Stock does not pad them. */
	{ "frames of 15 bytes",
	  { TO_DEVICE(OUT, .edit.tail = -45),
	    TO_ALL(GROUP, 0, .edit.tail = -45),
	    FILTERED(XDP_PASS, .egress_edit.tail = -45) }, .len = FRAME_MIN,
	  .entry = { [ARRAY][0] = { IN, 1 }, [GROUP] = { { OUT } } },
	  .sent = { [IN] = THIRD, [OUT] = 2 * THIRD }, .must = IN_BULK,
	  .not_on_stock = true },
	/* Stock queues the frames, and then resets the port. */
	{ "no link", { TO_DEVICE(OUT), TO_ALL(GROUP, 0) }, .prepare = lose_link,
	  .entry[GROUP] = { { OUT } }, .must = IN_BULK, .not_on_stock = true },
	{ "a port that is down",
	  { TO_DEVICE(OUT), TO_MAP(GROUP, 0), TO_ALL(GROUP, 0) },
	  .prepare = take_down, .entry[GROUP] = { { OUT } }, .must = IN_BULK },
	{}
};

/* The kernel cannot copy a frame of several buffers. */
static const struct input jumbo_inputs[] = {
	{ "several buffers",
	  { TO_MAP(ARRAY, 1), TO_DEVICE(OUT),
	    TO_DEVICE(OUT, .edit.tail = -4000),
	    FILTERED(XDP_PASS), FILTERED(XDP_DROP),
	    FILTERED(XDP_PASS, .egress_edit.tail = -6000) },
	  .len = JUMBO - 1000, .len_max = JUMBO,
	  .entry[ARRAY] = { { IN, 1 }, { OUT } },
	  .sent = { [IN] = THIRD, [OUT] = HALF }, .must = IN_BULK },
	{ "broadcasts to one port, to two and to none",
	  { TO_ALL(GROUP, EXCLUDE), TO_ALL(GROUP, 0), TO_ALL(HASH_GROUP, 0) },
	  .len = JUMBO, .entry[GROUP] = { { IN }, { OUT } },
	  .sent[OUT] = THIRD, .must = IN_BULK },
	/* What IN sends is then too long for OUT to receive. */
	{ "a broadcast that only one of two ports takes",
	  { TO_ALL(GROUP, 0), TO_DEVICE(OUT) }, .prepare = shorten_mtu,
	  .len = JUMBO, .entry[GROUP] = { { IN }, { OUT } }, .must = IN_BULK },
	{}
};

#define TO_BOND(text, ...)						\
	{ text, { TO_MAP(ARRAY, 0), TO_MAP(ARRAY, 0), TO_DEVICE(BOND) },\
	  .entry[ARRAY][0] = { BOND }, __VA_ARGS__ }
#define SPREAD(frames) \
	.sent = { [IN] = 1, [OUT] = (frames) - 1 }, .spread = true
#define BY_HASH(policy) \
	TO_BOND(policy, .prepare = hash_by, SPREAD(ALL), .must = IN_BULK)
#define TX_ON_MEMBER(...)						\
	{ "XDP_TX", { VERDICT(XDP_TX) }, .must = IN_BULK, __VA_ARGS__ }

static const struct input round_robin_inputs[] = {
	TO_BOND("in turn", .sent = { [IN] = HALF, [OUT] = HALF },
		.must = IN_BULK),
	TX_ON_MEMBER(.sent = { [IN] = HALF, [OUT] = HALF }),
	/* The bond is not asked about the frames that the program drops. */
	{ "an egress program", { FILTERED(XDP_PASS), FILTERED(XDP_DROP) },
	  .entry[ARRAY][0] = { BOND, 1 }, SPREAD(HALF), .must = IN_BULK },
	{}
};

static const struct input backup_inputs[] = {
	TO_BOND("the ingress is active", .prepare = activate_in,
		.sent[IN] = ALL, .must = IN_BULK),
	TO_BOND("the other port is active", .prepare = activate_out,
		.sent[OUT] = ALL, .must = IN_BULK),
	TX_ON_MEMBER(.sent[OUT] = ALL),
	{ "a broadcast that leaves the ingress's bond out",
	  { TO_ALL(GROUP, EXCLUDE), TO_ALL(GROUP, 0) },
	  .entry[GROUP] = { { BOND } },
	  .sent[OUT] = HALF, .must = IN_BULK },
	{}
};

static const struct input xor_inputs[] = {
	BY_HASH("layer2"), BY_HASH("layer3+4"), BY_HASH("encap3+4"),
	TX_ON_MEMBER(SPREAD(ALL)),
	{}
};

static const struct input lacp_inputs[] = {
	BY_HASH("layer3+4"),
	TX_ON_MEMBER(SPREAD(ALL)),
	{}
};

static const struct input mixed_inputs[] = {
	TO_BOND("in turn", .must = FOR_TARGET,
		.sent = { [OUT] = HALF, [VETH] = HALF }),
	{}
};

static const struct input jumbo_bond_inputs[] = {
	TO_BOND("several buffers", .len = JUMBO, SPREAD(ALL), .must = IN_BULK),
	TX_ON_MEMBER(.len = JUMBO, SPREAD(ALL)),
	{}
};

const struct stage stages[] = {
	{ "ports", .random = 16, .inputs = port_inputs },
	{ "bond_round_robin", "balance-rr", PORTS, 0, 4, round_robin_inputs },
	{ "bond_active_backup", "active-backup", PORTS, 0, 4, backup_inputs },
	{ "bond_xor", "balance-xor", PORTS, 0, 4, xor_inputs },
	{ "bond_lacp", "802.3ad", PORTS, 0, 4, lacp_inputs },
	{ "bond_with_veth", "balance-rr", BIT(OUT) | BIT(VETH), 0, 4,
	  mixed_inputs },
	{ "jumbo", .mtu = JUMBO, .random = 8, .inputs = jumbo_inputs },
	{ "jumbo_bond", "balance-xor", PORTS, JUMBO, 4, jumbo_bond_inputs },
	{}
};
