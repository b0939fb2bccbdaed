// SPDX-License-Identifier: GPL-2.0
/* Sums the trace events of one run up. */
#include "events.h"
#include "input.h"

/* DEV_MAP_BULK_SIZE */
#define CORE_BULK	16

static struct bpf_object *object;
static struct events *events;
static struct bpf_link *links[EVENT_XMIT + 1];

static void detach(void *unused)
{
	for (unsigned int i = 0; i < ARRAY_SIZE(links); i++) {
		bpf_link__destroy(links[i]);
		links[i] = NULL;
	}
}

void tracing_start(void)
{
	struct bpf_link **link = links;
	struct bpf_program *program;

	if (!events) {
		if (access("/sys/kernel/btf/vmlinux", F_OK))
			skip("needs the kernel's BTF");
		object = object_open_for_good("events");
		events = object_load(object);
	}
	events->count = 0;
	defer(detach, links);
	bpf_object__for_each_program(program, object) {
		*link = bpf_program__attach(program);
		must(*link++ ? 0 : -1, "attach %s", bpf_program__name(program));
	}
}

static enum device device_of(__u32 ifindex)
{
	enum device device = DEVICES - 1;

	while (device && (!ifindex || router.steer->ifindex[device] != ifindex))
		device--;
	return device;
}

static int compare_events(const void *a, const void *b)
{
	return memcmp(a, b, offsetof(struct event, sent));
}

static void print_total(FILE *out, const struct event *total)
{
	static const char * const names[] = {
		"redirect", "redirect_err", "exception", "devmap_xmit",
	};

	fprintf(out,
		"%s from %u to %u, program %u, map %u, key %u, error %d: %u and %u drops\n",
		names[total->kind], total->from, total->to, total->prog_id,
		total->map_id, total->key, total->err, total->sent,
		total->drops);
}

void tracing_stop(FILE *out)
{
	struct event *first = events->event, *end, *event;

	undo_now(links);
	CHECK_LE(events->count, EVENTS_MAX);
	end = first + events->count;
	for (event = first; event != end; event++) {
		CHECK_GE(event->sent + event->drops, 1);
		CHECK_LE(event->sent + event->drops, CORE_BULK);
		event->from = device_of(event->from);
		event->to = device_of(event->to);
	}

	qsort(first, events->count, sizeof(*first), compare_events);
	for (; first != end; first = event) {
		for (event = first + 1;
		     event != end && !compare_events(first, event); event++) {
			first->sent += event->sent;
			first->drops += event->drops;
		}
		print_total(out, first);
	}
}
