// SPDX-License-Identifier: GPL-2.0
/* The measured window: the plugin, the model's source, and the counts. */
#include "../marker.h"
#include "bench.h"

#define POLL_SYMBOL	" ixgbe_poll\t"
#define FLOWS_PER_QUEUE	16
/* More than any frame costs. Virtual time in which nothing runs is free. */
#define FRAME_US	20
#define DRAIN_MS	20

static __u64 poll_address;

void symbols_save(const char *path)
{
	FILE *in = fopen("/proc/kallsyms", "re"), *out = fopen(path, "we");
	size_t size = 0;
	char *text = NULL, *line;

	if (!in || !out)
		fail("cannot copy the symbols to %s: %s", path,
		     strerror(errno));
	must(getdelim(&text, &size, '\0', in), "read the symbols");
	fclose(in);
	fputs(text, out);
	must(fclose(out), "write %s", path);

	line = strstr(text, POLL_SYMBOL);
	if (line) {
		while (line[-1] != '\n')
			line--;
		poll_address = strtoull(line, NULL, 16);
	}
	free(text);
}

static void counting_stop(void *unused)
{
	marker(MARKER_OFF, 0, 0);
}

/* Until the case ends, the plugin counts whenever the window is open. */
void counting_start(const struct settings *s)
{
	for (int p = 0; p < MODEL_PORTS; p++)
		model_clear(p);
	if (s->lines) {
		CHECK(poll_address);
		marker(MARKER_LINES, s->id, poll_address);
	} else if (s->misses) {
		marker(MARKER_MISSES, s->id, 0);
	} else {
		marker(MARKER_INSNS, s->id, 0);
	}
	defer(counting_stop, &poll_address);
}

/* Frames go on after the window, so that it closes on a busy driver. */
struct model_source source_for(const struct settings *s)
{
	return (struct model_source){
		.count = s->warmup + s->frames + (s->burst ?: s->ring) * 2,
		.window_start = s->warmup,
		.window_frames = s->frames,
		.pace = s->burst ? MODEL_PACE_LOSSLESS : MODEL_PACE_OVERLOAD,
		.burst = s->burst,
		.interval_us = s->interval_us,
		.len = s->len,
		.len_max = s->len_max,
		.sizes = MODEL_SIZES_MIXED,
		.flows = s->queues > 1 ? s->queues * FLOWS_PER_QUEUE : 1,
		.vary_ip = s->queues > 1,
		/* The card's switch would keep a frame to the port itself. */
		.dst_mac = { s->vfs ? 2 : 0 },
	};
}

/* One long sleep, as whatever this program ran meanwhile would be counted. */
void source_run(const struct model_source *source)
{
	__u64 us = source->count * FRAME_US;

	if (source->burst)
		us += source->count / source->burst * source->interval_us;
	model_start(IN, source);
	usleep(us + DRAIN_MS * 1000);
	CHECK_EQ(model_counters(IN).rx_delivered, source->count);
}

void window_report(__u64 frames)
{
	struct model_window window = model_window();
	const struct model_counters *in = &window.port[IN];
	const struct model_counters *out = &window.port[OUT];

	undo_now(&poll_address);
	CHECK(window.closed);
	CHECK_GE(frames, 1);
	report("frames", frames);
	report("mmio_writes", in->mmio_writes + out->mmio_writes);
	report("writebacks", in->tx_writebacks + out->tx_writebacks);
}

void source_window_report(void)
{
	window_report(model_window().port[IN].rx_delivered);
}

/* @port has sent so many of the source's frames, intact, and nothing else. */
void expect_sent(int port, __u64 frames)
{
	struct model_counters counters = model_counters(port);

	CHECK_EQ(counters.sink_good, frames);
	CHECK_EQ(counters.tx_wire, frames);
}
