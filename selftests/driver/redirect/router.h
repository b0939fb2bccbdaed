/* SPDX-License-Identifier: GPL-2.0 */
/* The two ports as a router that runs steer.bpf.c */
#ifndef REDIRECT_ROUTER_H
#define REDIRECT_ROUTER_H

#include "lib/env.h"
#include "steer.h"

/* The ways that a redirect can take, each with its counter */
enum {
	IN_BULK		= BIT(0),
	FOR_TARGET	= BIT(1),
	FOR_MEMORY	= BIT(2),
	FOR_FLAG	= BIT(3),
	FOR_KERNEL	= BIT(4),
	FOR_BROADCAST	= BIT(5),
	FOR_ORDER	= BIT(6),
	ANY_WAY		= BIT(7) - 1,
};

/* A map's entry. It has the egress program @filter, from 1 on, or none. */
struct entry {
	enum device device;
	unsigned int filter;
};

/* All of it lasts until the case ends. */
extern struct router {
	struct bpf_object *object;
	struct steer *steer;
	const struct port *device[DEVICES];
	const struct port *veth_end;	/* where frames for VETH come out */
} router;

/* router.c */
/* The driver stays loaded until another is asked for, or the program ends. */
void router_use_driver(enum driver driver);
/* After ENV(). The maps are empty, and no program is attached. */
void router_open(void);
/* The same, with an instance of steer.bpf.c that the caller has loaded. */
void router_open_with(struct bpf_object *object, struct steer *steer);
int router_program(const char *name);
int router_map(enum map map);
void router_attach(enum device device);
void router_add(enum device device, const struct port *port);
void router_add_veth(void);
/* NO_DEVICE deletes the entry. */
void router_set_entry(enum map map, __u32 key, struct entry entry);
/* Frames take these @count turns, over and over. */
void router_set_turns(const struct turn *turns, unsigned int count);
/* Wait until no poll that has begun is still running. */
void router_wait_for_polls(void);
/* Each of the ways @must has been taken since @before, and none but @may. */
void router_check_ways(const struct counters *before, unsigned int must,
		       unsigned int may);

#define TO_MAP(which, entry, ...)					\
	{ BY_MAP, which, entry, .egress_verdict = XDP_PASS, __VA_ARGS__ }
#define TO_ALL(which, more, ...)					\
	TO_MAP(which, 0, .flags = BPF_F_BROADCAST | (more), __VA_ARGS__)
#define TO_DEVICE(device, ...)	{ BY_IFINDEX, .key = device, __VA_ARGS__ }
#define VERDICT(verdict)	{ BY_VERDICT, .key = verdict }

#define TURN_LIST(...)		((const struct turn []){ __VA_ARGS__ })
#define SET_TURNS(...) \
	router_set_turns(TURN_LIST(__VA_ARGS__), \
			 ARRAY_SIZE(TURN_LIST(__VA_ARGS__)))

/* bond.c. @members has a bit for each device. */
void bond_open(const char *mode, unsigned int members);
void bond_set(const char *option, const char *value);

#endif
