// SPDX-License-Identifier: GPL-2.0
/* Draws inputs, with a liking for the values at which a driver changes tack. */
#include <limits.h>
#include <sys/param.h>

#include "frame.h"

#define DEFAULT_RING		512
#define DEFAULT_COPYBREAK	256
#define FRAMES_PER_TUNING	8
#define RANDOM_SOCKETS		3
/* More than a default ring holds, but not than the packet buffer does */
#define LONG_BURST		1500
/* Most of the fewest chunks that a socket has */
#define SHORT_BURST		40
/* All of bulk_flags[] but page-pool and xdp-rings, which restart the port */
#define LIVE_FLAGS		0x37e

#define PICK(...) ({							\
	const int choices__[] = { __VA_ARGS__ };			\
									\
	choices__[below(ARRAY_SIZE(choices__))];			\
})

/* The first rounds, whatever the seed. Later layouts are random. */
static const struct layout first_layouts[] = {
	{ 1500, DEFAULT_RING },
	{ 1500, DEFAULT_RING, .program = true, .peer_program = true },
	{ 1500, DEFAULT_RING, .program = true, .legacy_rx = true },
	{ 3000, 64, .program = true },
	{ 9000, 4096 },
	{ 9000, DEFAULT_RING, .program = true },
	{ 1500, 1024, .program = true, .no_page_pool = true },
	{ 3000, DEFAULT_RING, .legacy_rx = true },
	{ 1500, DEFAULT_RING, .program = true, .whole_pages = true },
};

/* Every round has these, with the default tuning: chance rarely finds them. */
static const struct input corpus[] = {
	/* Padding must not cost a frame its metadata. */
	{ .kind = INPUT_FRAME, .len = 100, .tail = -46, .meta_len = 8 },
	{ .kind = INPUT_FRAME, .len = 100, .tail = -58, .meta_len = 8 },
	/* The NIC has checked only the outer header. */
	{ .kind = INPUT_FRAME, .len = 200, .protocol = PROTO_TUNNEL,
	  .inner_checksum = CSUM_BAD, .head = TUNNEL_LEN },
	{ .kind = INPUT_FRAME, .len = 1000, .protocol = PROTO_TUNNEL,
	  .inner_checksum = CSUM_BAD, .head = TUNNEL_LEN },
	{ .kind = INPUT_FRAME, .len = 1000, .protocol = PROTO_TUNNEL,
	  .head = TUNNEL_LEN },
	{ .kind = INPUT_FRAME, .len = 60, .destination = TO_XDP_TX },
	{ .kind = INPUT_FRAME, .len = 60, .destination = TO_XDP_TX,
	  .tail = -44 },
	{ .kind = INPUT_SOCKET, .len = DEFAULT_COPYBREAK },
	{ .kind = INPUT_SOCKET, .len = DEFAULT_COPYBREAK + 1 },
	{ .kind = INPUT_SOCKET, .len = ETH_FRAME_LEN },
};

static const struct tuning default_tuning = {
	.rxvlan = true, .rx_checksum = true, .gro = true,
	.rx_copybreak = DEFAULT_COPYBREAK, .tx_copybreak = DEFAULT_COPYBREAK,
};

/* Every walk starts with these, from two channels and pause frames on. */
static const struct step first_steps[] = {
	/* A host that never uses XDP */
	{ SET_CHANNELS, 1 }, { AWAIT_WATCHDOG }, { SET_CHANNELS, 2 },
	{ SEND_BURST, LONG_BURST },
	{ SET_PAUSE, false }, { SEND_BURST, LONG_BURST }, { SET_PAUSE, true },
	/* A socket with more chunks than the ring has slots */
	{ BIND_SOCKET, SOCKET_AMPLE }, { SET_PROGRAM, true },
	{ SEND_BURST, LONG_BURST },
	{ SET_PAUSE, false }, { SEND_BURST, LONG_BURST },
	{ BIND_SOCKET, SOCKET_AMPLE }, { SEND_BURST, LONG_BURST },
	/* And with fewer */
	{ SET_RINGS, 4096 }, { SEND_BURST, LONG_BURST },
	{ BIND_SOCKET, SOCKET_NO_WAKEUP }, { SEND_BURST, SHORT_BURST },
	{ SEND_BURST, SHORT_BURST }, { SET_RINGS, DEFAULT_RING },
	{ SET_PAUSE, true }, { SEND_BURST, LONG_BURST },
	{ BIND_SOCKET, SOCKET_FEW_CHUNKS }, { SEND_BURST, LONG_BURST },
	{ AWAIT_WATCHDOG },
	{ SET_UP, false }, { SET_UP, true }, { SEND_BURST, LONG_BURST },
	/* What an operator does in a flood */
	{ TRY_RULE, RULE_SAME_SHAPE }, { SET_NTUPLE, true },
	{ TRY_RULE, RULE_SAME_SHAPE }, { TRY_RULE, RULE_OTHER_SHAPE },
	{ TRY_RULE, RULE_ETHERTYPE }, { TRY_RULE, RULE_IPV6 },
	{ TRY_RULE, RULE_NO_SUCH_QUEUE }, { TRY_RULE, RULE_NO_SUCH_LOCATION },
	{ SET_NTUPLE, false }, { SET_RX_ALL, true }, { SEND_BURST, LONG_BURST },
	{ BIND_SOCKET, SOCKET_SHORT_CHUNKS }, { SET_RX_ALL, false },
	{ BIND_SOCKET, SOCKET_FEW_CHUNKS },
	/* Requests to refuse */
	{ SET_CHANNELS, 1 }, { SET_MTU, 9000 }, { SET_LRO, true },
	{ SET_LRO, false }, { BIND_SOCKET, SOCKET_NO_SUCH_QUEUE },
	{ SET_MTU, 3000 }, { BIND_SOCKET, SOCKET_SHORT_CHUNKS },
	{ SET_PROGRAM, false }, { SET_MTU, 9000 }, { SET_PROGRAM, true },
	{ SET_MTU, 1500 }, { SET_LRO, true }, { SET_PROGRAM, true },
	{ SET_LRO, false }, { SET_CHANNELS, 200 }, { SET_MTU, 20000 },
	{ SET_RX_USECS, 5000 }, { SET_RINGS, 100000 },
};

static unsigned short random_state[3];

static int below(unsigned int limit)
{
	return erand48(random_state) * limit;
}

static int between(int least, int most)
{
	return least + below(most - least + 1);
}

static bool one_in(unsigned int count)
{
	return !below(count);
}

/* A round depends on no other, so it can be replayed alone. */
static void reseed(unsigned int seed, unsigned int round)
{
	const unsigned int words[] = { seed, round };
	__u64 state = digest(words, sizeof(words));

	memcpy(random_state, &state, sizeof(random_state));
	below(1);
}

static struct layout draw_layout(void)
{
	struct layout layout = { .program = !one_in(3) };

	layout.mtu = layout.program ? PICK(1500, 1500, 1280, 1504, 3000) :
				      PICK(1500, 1500, 1280, 3000, 9000);
	layout.ring = PICK(64, DEFAULT_RING, DEFAULT_RING, 4096);
	layout.peer_program = one_in(2);
	layout.legacy_rx = one_in(6);
	layout.no_page_pool = one_in(8);
	layout.no_xdp_rings = one_in(4);
	layout.whole_pages = one_in(4);
	return layout;
}

static struct tuning draw_tuning(void)
{
	struct tuning tuning = {};

	tuning.rxvlan = one_in(2);
	tuning.rx_checksum = !one_in(4);
	tuning.gro = one_in(2);
	tuning.flags_off = one_in(3) ? 0 : below(LIVE_FLAGS + 1) & LIVE_FLAGS;
	tuning.rx_copybreak = PICK(0, 64, DEFAULT_COPYBREAK, DEFAULT_COPYBREAK,
				   COPYBREAK_MAX);
	tuning.tx_copybreak = PICK(0, DEFAULT_COPYBREAK, COPYBREAK_MAX);
	return tuning;
}

static unsigned int draw_len(const struct input *input, int least)
{
	int most = input->layout.mtu + ETH_HLEN, len;

	if (one_in(3))
		return between(least, one_in(2) ? 300 : most);
	len = PICK(FRAME_MIN, input->tuning.rx_copybreak,
		   input->tuning.tx_copybreak, most, most,
		   MIN(most, 1536), MIN(most, 2048), MIN(most, RX_BUFFER),
		   MIN(most, 2 * RX_BUFFER));
	len += between(-1, 1);
	return MIN(MAX(len, least), most);
}

static int draw_head(const struct input *input)
{
	if (input->protocol == PROTO_TUNNEL && !one_in(3))
		return TUNNEL_LEN;
	if (one_in(2))
		return 0;
	if (one_in(3))
		return between(-XDP_PACKET_HEADROOM, FRAME_MIN - ETH_HLEN);
	return PICK(-TAG_LEN, TAG_LEN, -8, -7, 7, 8, 40, -TUNNEL_LEN,
		    -152, -153, -216, -217);
}

/* Chosen by the length that results */
static int draw_tail(const struct input *input)
{
	int len = received_len(input) - input->head, edge;

	if (!one_in(3))
		return 0;
	if (one_in(3))
		return between(-64, 64);
	edge = PICK(ETH_HLEN, 17, 42, FRAME_MIN, input->tuning.rx_copybreak,
		    1536 - input->head, 3520 - input->head, 3584 - input->head);
	return edge + between(-1, 1) - len;
}

static void draw_frame(struct input *input)
{
	input->protocol = PICK(PROTO_UDP, PROTO_UDP, PROTO_UDP, PROTO_TCP,
			       PROTO_TUNNEL, PROTO_NOT_IP);
	input->tags = one_in(2) ? TAGS_NONE : between(TAGS_PRIORITY, TAGS_TWO);
	input->checksum = one_in(2) ? CSUM_GOOD :
				      between(CSUM_BAD, CSUM_BAD_IP);
	input->inner_checksum = between(CSUM_GOOD, CSUM_ABSENT);
	input->len = draw_len(input, input->protocol == PROTO_TUNNEL ?
				     FRAME_MIN + TUNNEL_LEN : FRAME_MIN);
	if (one_in(40))
		input->len = input->layout.mtu + ETH_HLEN + between(1, 30);
	if (!input->layout.program)
		return;

	input->destination = one_in(3) ? TO_STACK : below(DESTINATIONS);
	input->devmap = one_in(2);
	input->head = draw_head(input);
	input->tail = draw_tail(input);
	input->meta_len = one_in(2) ? 0 : 4 * between(1, META_MAX / 4);
}

/* With legacy-rx the stock driver redirects nothing that could be held. */
static void draw_datagrams(struct input *input)
{
	input->len = draw_len(input, FRAME_MIN);
	if (input->layout.program && !input->layout.legacy_rx)
		input->destination = PICK(TO_STACK, TO_CPUMAP, TO_VETH);
	if (input->kind == INPUT_BACKLOG)
		input->flows = input->destination == TO_STACK ? PICK(1, 4) : 1;
}

unsigned int round_size(unsigned int frames)
{
	return ARRAY_SIZE(corpus) + frames + RANDOM_SOCKETS + 4;
}

static struct input *append(struct input *last, struct input input)
{
	input.round = last->round;
	input.number = last->number + 1;
	input.layout = last->layout;
	input.tuning = last->tuning;
	last[1] = input;
	return last + 1;
}

static bool suits(const struct input *input, const struct layout *layout)
{
	return input->len <= layout->mtu + ETH_HLEN &&
	       (layout->program ||
		!(input->head || input->tail || input->destination));
}

unsigned int round_draw(struct input *inputs, unsigned int seed,
			unsigned int round, unsigned int frames)
{
	const struct input flood = {
		.kind = INPUT_FLOOD, .destination = TO_DROP,
	};
	struct input *last = inputs;

	reseed(seed, round);
	*last = (struct input){
		.round = round, .kind = INPUT_RESTART, .tuning = default_tuning,
		.layout = round < ARRAY_SIZE(first_layouts) ?
			  first_layouts[round] : draw_layout(),
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(corpus); i++)
		if (suits(&corpus[i], &last->layout))
			last = append(last, corpus[i]);
	last = append(last, (struct input){ .kind = INPUT_BACKLOG });
	draw_datagrams(last);
	for (unsigned int i = 0; i < RANDOM_SOCKETS; i++) {
		last = append(last, (struct input){ .kind = INPUT_SOCKET });
		last->tuning = draw_tuning();
		draw_datagrams(last);
	}
	for (unsigned int i = 0; i < frames; i++) {
		if (i == frames / 2 && last->layout.program) {
			last = append(last, flood);
			last->tuning = default_tuning;
		}
		last = append(last, (struct input){ .kind = INPUT_FRAME });
		if (i % FRAMES_PER_TUNING == 0)
			last->tuning = draw_tuning();
		draw_frame(last);
	}
	last = append(last, (struct input){ .kind = INPUT_REST });
	return last->number + 1;
}

/* Only values that leave both drivers in the same state, whatever it was */
static int draw_value(enum operation operation)
{
	switch (operation) {
	case SET_CHANNELS:
		return between(1, cpus_online());
	case SET_RINGS:
		return PICK(64, DEFAULT_RING, 4096);
	case SET_MTU:
		return PICK(1280, 1500, 3000);
	case SET_RX_USECS:
		return PICK(0, 1, 10, 100);
	case SET_LRO:
		return false;
	case SET_UP:
	case SET_PROGRAM:
		return !one_in(4);
	case BIND_SOCKET:
		return between(SOCKET_NONE, SOCKET_COPY);
	case TRY_RULE:
		return below(RULE_KINDS);
	case SEND_BURST:
		return PICK(SHORT_BURST, LONG_BURST);
	default:
		return one_in(2);
	}
}

static struct step draw_step(void)
{
	struct step step = {
		PICK(below(SEND_BURST), below(SEND_BURST), below(SEND_BURST),
		     SET_PROGRAM, BIND_SOCKET, SEND_BURST),
	};

	step.value = draw_value(step.operation);
	return step;
}

unsigned int walk_size(unsigned int steps)
{
	return ARRAY_SIZE(first_steps) + steps;
}

unsigned int walk_draw(struct input *inputs, unsigned int seed,
		       unsigned int steps)
{
	reseed(seed, UINT_MAX);
	for (unsigned int i = 0; i < walk_size(steps); i++)
		inputs[i] = (struct input){
			.number = i, .kind = INPUT_STEP,
			.step = i < ARRAY_SIZE(first_steps) ? first_steps[i] :
							      draw_step(),
		};
	return walk_size(steps);
}
