// SPDX-License-Identifier: GPL-2.0
/* bench.bpf.c's programs and maps, which are loaded once for all cases */
#include "bench.h"
#include "lib/prog.h"

static struct bpf_object *object;
struct bench_globals *globals;

void programs_load(void)
{
	__u32 ifindex = ports[OUT].ifindex;
	struct bpf_map *egress;

	object = object_open_for_good("bench");
	egress = bpf_object__find_map_by_name(object, ".rodata.egress");
	CHECK(egress);
	must(bpf_map__set_initial_value(egress, &ifindex, sizeof(ifindex)),
	     "name the egress port");
	globals = object_load(object);
}

int program_fd(const char *name)
{
	return bpf_program__fd(object_program(object, name));
}

static void clear_map(void *map)
{
	for (__u32 key = 0; key < bpf_map__max_entries(map); key++)
		bpf_map_delete_elem(bpf_map__fd(map), &key);
}

void program_entry(const char *name, __u32 key, const void *value)
{
	struct bpf_map *map = object_map(object, name);

	must(bpf_map_update_elem(bpf_map__fd(map), &key, value, BPF_ANY),
	     "fill the map \"%s\"", name);
	defer(clear_map, map);
}

void program_target(const char *name, __u32 value)
{
	program_entry(name, 0, &value);
}

void program_trace(void)
{
	globals->traced = 0;
	case_fd(must(bpf_raw_tracepoint_open("xdp_devmap_xmit",
					     program_fd("probe")),
		     "attach to xdp_devmap_xmit"));
}
