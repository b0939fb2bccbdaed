// SPDX-License-Identifier: GPL-2.0
#include "router.h"

#include <linux/membarrier.h>
#include <sys/syscall.h>

#define NO_SUCH_IFINDEX	0x7fff0000

struct router router;

static void load_driver(enum driver driver)
{
	bool stock = access("/sys/module/ixgbe/version", F_OK);

	if (driver == (stock ? DRIVER_STOCK : DRIVER_BULK))
		return;
	driver_file(DRIVER_BULK);
	driver_file(DRIVER_STOCK);
	driver_load(driver);
	driver_bind(&netif);
	driver_bind(&peer);
}

static void load_ours(void *unused)
{
	load_driver(DRIVER_BULK);
}

void router_use_driver(enum driver driver)
{
	static bool replaced;

	if (driver == DRIVER_STOCK && !replaced) {
		env_take_down();
		defer_to_exit(load_ours, NULL);
		replaced = true;
	}
	if (replaced)
		load_driver(driver);
}

int router_program(const char *name)
{
	return bpf_program__fd(object_program(router.object, name));
}

int router_map(enum map map)
{
	static const char * const names[MAPS] = {
		"array", "hash", "group", "hash_group",
	};

	return bpf_map__fd(object_map(router.object, names[map]));
}

void router_set_entry(enum map map, __u32 key, struct entry entry)
{
	static const char * const filters[FILTERS] = { "filter_1", "filter_2" };
	struct bpf_devmap_val value = { router.steer->ifindex[entry.device] };

	if (entry.device == NO_DEVICE) {
		bpf_map_delete_elem(router_map(map), &key);
		return;
	}
	if (entry.filter)
		value.bpf_prog.fd = router_program(filters[entry.filter - 1]);
	must_succeed(bpf_map_update_elem(router_map(map), &key, &value,
					 BPF_ANY),
		     "set entry %u of map %u", key, map);
}

void router_set_turns(const struct turn *turns, unsigned int count)
{
	for (unsigned int i = 0; i < TURNS; i++)
		router.steer->turn[i] = turns[i % count];
}

void router_add(enum device device, const struct port *port)
{
	router.device[device] = port;
	router.steer->ifindex[device] = port->ifindex;
}

void router_attach(enum device device)
{
	xdp_attach(router.device[device], router_program("take_turns"));
}

/* A veth takes XDP frames only while its other end polls. */
void router_add_veth(void)
{
	struct port *end;

	router_add(VETH, veth_create(&end, port_state(&netif).mtu));
	xdp_attach(end, router_program("take_turns"));
	router.veth_end = end;
}

void router_open_with(struct bpf_object *object, struct steer *steer)
{
	router = (struct router){ object, steer };
	*steer = (struct steer){
		.ifindex[NO_DEVICE] = NO_SUCH_IFINDEX,
		.ifindex[LOOPBACK] = if_nametoindex("lo"),
		.number_offset = MODEL_HEADERS +
				 offsetof(struct model_stamp, number),
	};
	router_add(IN, &netif);
	router_add(OUT, &peer);
	for (enum map map = 0; map < MAPS; map++)
		for (__u32 key = 0; key < MAP_KEYS; key++)
			router_set_entry(map, key, (struct entry){});
}

/* The cases share the programs, and so the IDs that trace events bear. */
void router_open(void)
{
	static struct router loaded[2];
	bool frags = port_state(&netif).mtu > ETH_DATA_LEN;
	struct router *its = &loaded[frags];

	if (!its->steer) {
		its->object = object_open_for_good("steer");
		if (frags)
			object_allow_frags(its->object);
		its->steer = object_load(its->object);
	}
	router_open_with(its->object, its->steer);
}

/* That call waits for an RCU grace period. */
void router_wait_for_polls(void)
{
	must(syscall(SYS_membarrier, MEMBARRIER_CMD_GLOBAL, 0, 0),
	     "membarrier");
}

static long long change(const struct counters *before,
			const struct counters *now, const char *name)
{
	return counter_value(now, "rx_%s", name) -
	       counter_value(before, "rx_%s", name);
}

void router_check_ways(const struct counters *before, unsigned int must,
		       unsigned int may)
{
	static const char * const ways[] = {
		"redirect_bulk", "core_target", "core_memory", "core_flag",
		"core_kernel", "core_broadcast", "core_order",
	};
	struct counters *now = counters_read(before->port);
	long long all = 0;

	for (unsigned int i = 0; i < ARRAY_SIZE(ways); i++) {
		long long frames = change(before, now, ways[i]);

		if (frames ? !((must | may) & BIT(i)) : must & BIT(i))
			fail("rx_%s has moved by %lld", ways[i], frames);
		all += frames;
	}
	CHECK_EQ(change(before, now, "xdp_redirect"), all);
	CHECK_EQ(change(before, now, "redirect_core"),
		 all - change(before, now, "redirect_bulk"));
	undo_now(now);
}
