// SPDX-License-Identifier: GPL-2.0
/* Paths on which a frame never becomes an skb */
#include <bpf/bpf.h>

#include "bench.h"

#define DRAIN_MS	20

static __u64 run_source(const struct settings *s)
{
	struct model_source source = source_for(s);

	counting_start(s);
	source_run(&source);
	source_window_report();
	return source.count;
}

/* For a case that only measures memory */
void path_idle(const struct settings *s)
{
}

void path_drop(const struct settings *s)
{
	__u64 before = port_state(&ports[IN]).stats.rx_packets;
	__u64 frames = run_source(s);

	WAIT_EQ(port_state(&ports[IN]).stats.rx_packets - before, frames);
	expect_sent(IN, 0);
	expect_sent(OUT, 0);
}

void path_tx(const struct settings *s)
{
	expect_sent(IN, run_source(s));
	expect_sent(OUT, 0);
}

void path_redirect(const struct settings *s)
{
	expect_sent(OUT, run_source(s));
	expect_sent(IN, 0);
}

void path_traced(const struct settings *s)
{
	program_trace();
	path_redirect(s);
	CHECK_EQ(globals->traced, source_for(s).count);
}

void path_broadcast(const struct settings *s)
{
	__u64 frames = run_source(s);

	expect_sent(IN, frames);
	expect_sent(OUT, frames);
}

static void test_run(const struct settings *s, int frames)
{
	__u8 frame[ETH_FRAME_LEN] = {};
	struct bpf_test_run_opts options = {
		.sz = sizeof(options),
		.data_in = frame,
		.data_size_in = s->len,
		.repeat = frames,
		.batch_size = s->batch,
		.flags = BPF_F_TEST_XDP_LIVE_FRAMES,
	};

	model_payload_fill(frame + MODEL_HEADERS, s->len - MODEL_HEADERS, 1, 0);
	must(bpf_prog_test_run_opts(program_fd("to_device"), &options),
	     "run the program on live frames");
}

/*
 * Frames of another driver: a BPF test run makes them in a page pool of its
 * own that is mapped for no device. They are all alike, hence "duplicate".
 */
void path_foreign(const struct settings *s)
{
	struct model_counters sent;

	counting_start(s);
	test_run(s, s->warmup);
	sleep_ms(DRAIN_MS);

	model_window_open();
	test_run(s, s->frames);
	model_window_close();
	window_report(s->frames);

	sleep_ms(DRAIN_MS);
	sent = model_counters(OUT);
	CHECK_EQ(sent.sink_good + sent.sink_duplicate, s->warmup + s->frames);
}
