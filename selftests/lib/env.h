/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The test environment: $NETIF and $PEER, joined by a cable. A case starts by
 * saying what state it needs, and only the difference is applied, so that cases
 * share their restarts. The ports are restored when the program ends.
 */
#ifndef SELFTESTS_ENV_H
#define SELFTESTS_ENV_H

#include "pages.h"
#include "counters.h"
#include "cpu.h"
#include "driver.h"
#include "file.h"
#include "model.h"
#include "netdev.h"
#include "ntuple.h"
#include "prog.h"
#include "stream.h"

#define RX_BUFFER	3072
#define PLAIN_MTU_MAX	3050
#define JUMBO_MTU	9710
#define JUMBO_FRAME	(JUMBO_MTU + ETH_HLEN)
#define COPYBREAK_MAX	1024

/* The driver's private flags that are on by default, and the others */
extern const char * const bulk_flags[];		/* Each list ends in NULL. */
extern const char * const opt_in_flags[];

extern struct port netif, peer;

struct env {
	/* Both ports */
	unsigned int mtu;	/* [1500] */
	const char *flags_off;	/* of bulk_flags[], with spaces between */
	const char *flags_on;	/* of opt_in_flags[] */
	/* $NETIF */
	unsigned int queues;	/* or as many as it can have [as found] */
	unsigned int ring;	/* descriptors [512] */
	bool legacy_rx;

	bool model;		/* skip the case on a real card */
};

/* Both ports come up, promiscuous, and have passed a frame each way. */
void env_setup(struct env want);
#define ENV(...)	env_setup((struct env){ __VA_ARGS__ })

/* Whether $NETIF and $PEER are ports of one card */
bool env_is_one_card(void);

/* Wait until frames cross again after a restart. */
void env_settle(void);
/* Give $NETIF another number of queues, or skip the case if it cannot be. */
void env_change_queues(void);
/* Take both ports down, also before the first ENV(). */
void env_take_down(void);
/* The same; with the model, check that nothing has leaked. */
void env_check_leaks(void);
/* Load a module in place of the present one, until the case ends. */
void env_load_driver(enum driver driver);

/* Does nothing on a real card. The model is restored when the case ends. */
void env_tx_lag(const struct port *port, unsigned int microseconds);

/* The model's number for a port (-1 on a real card), and its counters. */
int model_of(const struct port *port);
struct model_counters model_of_counters(const struct port *port);

/* What a restart cannot happen without changing */
struct restart_marks {
	unsigned int carrier_changes;
	__u64 mac_resets;
};

struct restart_marks restart_marks(const struct port *port);
void check_no_restart(const struct port *port, struct restart_marks before);

#endif
