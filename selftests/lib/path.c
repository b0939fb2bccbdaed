// SPDX-License-Identifier: GPL-2.0
#include "path.h"

/* A page, less XDP's headroom and the shared info */
#define VETH_BUFFER	3520
#define TEST_RUN_COPIES	16
#define GATHER_NS	4000000

struct test_run {
	struct endpoint endpoint;
	const struct prog *prog;
};

struct both_ports {
	struct endpoint endpoint;
	struct endpoint *sender[2];
	unsigned int turn;
};

const char *path_name(enum path_kind kind)
{
	static const char * const names[] = {
		[PATH_XDP_TX] = "xdp_tx",
		[PATH_SAME_PORT] = "same_port",
		[PATH_CPUMAP_OWN] = "cpumap_own",
		[PATH_OTHER_PORT] = "other_port",
		[PATH_CPUMAP_OTHER] = "cpumap_other",
		[PATH_VETH] = "veth",
		[PATH_TEST_RUN] = "test_run",
		[PATH_PASS] = "pass",
		[PATH_BIDIR] = "bidirectional",
	};

	return names[kind];
}

static unsigned int test_run_send(struct endpoint *self,
				  const struct iovec *frames,
				  unsigned int count)
{
	return !prog_try_live_run(((struct test_run *)self)->prog,
				  frames->iov_base, frames->iov_len,
				  self->copies);
}

static struct endpoint *open_test_run(struct path *path)
{
	struct test_run *run = case_alloc(sizeof(*run));

	path->prog = prog_load(PROG_PLAIN, XDP_DROP);
	run->prog = path->prog;
	run->endpoint.send = test_run_send;
	run->endpoint.copies = TEST_RUN_COPIES;
	return &run->endpoint;
}

/* Load the program, and return the endpoint that feeds it. */
static struct endpoint *open_ingress(struct path *path)
{
	const struct port *sender = &peer;
	struct port *other_end;

	switch (path->kind) {
	case PATH_TEST_RUN:
		return open_test_run(path);
	case PATH_VETH:
		sender = veth_create(&other_end, port_state(&netif).mtu);
		path->ingress = other_end;
		break;
	case PATH_OTHER_PORT:
	case PATH_CPUMAP_OTHER:
		sender = &netif;
		path->ingress = &peer;
		break;
	default:
		path->ingress = &netif;
	}

	path->prog = prog_attach(path->ingress, XDP_DROP);
	/* Besides testing writes, this ends a frame's second visit to $PEER. */
	path->prog->bss->edit = true;
	return wire_sender(sender);
}

/* A port that is down or gone takes nothing, and the other steps in. */
static unsigned int both_ports_send(struct endpoint *self,
				    const struct iovec *frames,
				    unsigned int count)
{
	struct both_ports *both = (struct both_ports *)self;
	struct endpoint *first = both->sender[both->turn++ % 2];
	struct endpoint *second = both->sender[both->turn % 2];
	unsigned int taken = first->send(first, frames, (count + 1) / 2);

	return taken + second->send(second, frames + taken, count - taken);
}

static struct prog *join_bidir(const struct port *port,
			       const struct port *other)
{
	struct prog *prog = prog_attach(port, XDP_PASS);

	prog_to_devmap(prog, 0, other);
	prog->bss->edit = true;
	prog->bss->verdict = XDP_PASS;
	prog->bss->rotate = XDP_REDIRECT - XDP_PASS + 1;
	return prog;
}

static struct path *open_bidir(struct path *path)
{
	struct both_ports *both = case_alloc(sizeof(*both));

	join_bidir(&peer, &netif);
	path->prog = join_bidir(&netif, &peer);
	path->ingress = &netif;
	env_settle();

	both->endpoint = (struct endpoint){ both_ports_send, .copies = 1 };
	both->sender[0] = wire_sender(&netif);
	both->sender[1] = wire_sender(&peer);
	path->stream = stream_open(&both->endpoint, wire_listener_anywhere());
	path->stream->edited = true;
	return path;
}

struct path *path_open(enum path_kind kind)
{
	struct path *path = case_alloc(sizeof(*path));
	struct endpoint *from;

	path->kind = kind;
	if (kind == PATH_BIDIR)
		return open_bidir(path);

	from = open_ingress(path);
	if (kind == PATH_PASS)
		path->prog->bss->verdict = XDP_PASS;
	else if (kind == PATH_XDP_TX)
		path->prog->bss->verdict = XDP_TX;
	else if (kind == PATH_CPUMAP_OWN || kind == PATH_CPUMAP_OTHER)
		prog_to_cpumap(path->prog, &netif);
	else
		prog_to_devmap(path->prog, 0, &netif);

	/* On the stock data path, attaching restarts the port. */
	if (path->ingress && path->ingress->pci[0])
		env_settle();
	path->stream = stream_open(from, wire_listener(kind == PATH_PASS ?
						       &netif : &peer));
	path->stream->edited = path->prog->bss->edit;
	return path;
}

void path_pin(struct path *path, unsigned int cpu)
{
	struct counters *before = counters_read(&netif);

	rss_steer(path->ingress, 0);
	cpu_pin_interrupts(path->ingress, cpu);
	/* An interrupt may move only after it has fired once more. */
	for (int i = 0; i < 3; i++)
		stream_run(path->stream, 1);
	wait_xdp_tx_idle(before);
	path->prog->bss->seen = 0;
}

void path_gather(struct path *path)
{
	if (!path->ingress)
		return;
	port_defer_polls(path->ingress, GATHER_NS, 2);
	path->stream->flows = 1;
}

void path_needs_frags(enum path_kind kind)
{
	bool by_core = kind == PATH_CPUMAP_OWN || kind == PATH_CPUMAP_OTHER ||
		       kind == PATH_VETH;

	/* The feature flags arrived together with that ability. */
	if (by_core && !netdev_family_exists())
		skip("the kernel cannot redirect multi-buffer frames");
}

unsigned int path_buffer(const struct path *path)
{
	return path->kind == PATH_VETH ? VETH_BUFFER : RX_BUFFER;
}

void path_offer(struct path *path, unsigned int count)
{
	struct stream *stream = path->stream;
	__u64 lead = stream->sent - LIVE(path->prog->bss->seen);
	__u64 end = stream->sent + count;

	while (stream->sent < end) {
		__u64 left = end - stream->sent;

		stream_send(stream, left < stream->burst ? left :
				    stream->burst);
		WAIT_EQ(LIVE(path->prog->bss->seen), stream->sent - lead);
	}
}

void path_mix_verdicts(struct path *path, unsigned int rounds)
{
	static const char * const names[] = {
		"aborted", "drop", "pass", "tx", "redirect", "invalid"
	};
	struct counters *before = counters_read(&netif);

	path->stream->to = wire_listener_anywhere();
	path->prog->bss->verdict = XDP_ABORTED;
	path->prog->bss->rotate = ARRAY_SIZE(names);
	path_offer(path, ARRAY_SIZE(names) * rounds);

	stream_collect(path->stream, 3 * rounds);
	for (unsigned int i = 0; i < ARRAY_SIZE(names); i++)
		WAIT_EQ(moved(before, "rx_xdp_%s", names[i]), rounds);
	CHECK_EQ(verdicts_moved(before), ARRAY_SIZE(names) * rounds);
}

void path_into_sink(struct path *path)
{
	path->prog->bss->edit = false;
	model_set(model_of(&netif), MODEL_WIRE, MODEL_WIRE_SINK);
	model_clear(model_of(&netif));
}

void path_flood(struct path *path, struct model_source source)
{
	__u64 seen = LIVE(path->prog->bss->seen);

	model_start(model_of(path->ingress), &source);
	CHECK(model_wait(model_of(path->ingress), max_wait_ms()));
	WAIT_EQ(LIVE(path->prog->bss->seen), seen + source.count);
}

void path_check_sink(const struct counters *before, __u64 offered)
{
	struct model_counters sink;
	long long sent;

	WAIT_EQ(queued_moved(before) + refused_moved(before), offered);
	wait_xdp_tx_idle(before);

	sink = model_of_counters(&netif);
	CHECK_EQ(sink.sink_damaged, 0);
	CHECK_EQ(sink.sink_bad_length, 0);
	CHECK_EQ(sink.sink_duplicate, 0);
	CHECK_EQ(sink.sink_foreign, 0);

	/* A frame may have left before its ring was purged. */
	sent = moved(before, "tx_xdp_packets");
	CHECK_GE(sink.sink_good, sent);
	CHECK_LE(sink.sink_good, sent + moved(before, "tx_xdp_purged"));
}
