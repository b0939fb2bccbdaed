/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Accounts for every frame of the traffic, a period at a time:
 *
 *   written to an Rx ring + sent by a socket =
 *	checked by the sink + discarded by a Tx reset	(the model counts)
 *	+ the ends in struct counts			(the kernel counts)
 *	+ lost between ring and program			(the driver counts)
 *
 * A period is exact if our data path had both ports throughout. Otherwise some
 * of the last term is unknown, and the model gives its upper bound.
 */
#ifndef SOAK_ACCOUNT_H
#define SOAK_ACCOUNT_H

#include "traffic.h"

struct account_totals {
	unsigned int periods, exact_periods;
	unsigned int live_changes;	/* of which no loss was demanded */
	long long entered;
	long long transmitted;
	long long received;	/* by the stack or a socket */
	long long dropped;	/* and counted */
	long long bounded;	/* lost in periods that were not exact */
	long long huge;		/* received into an arena, at least */
	long long in_bulk;	/* redirected so, at least */
};

extern struct account_totals account_totals;

/* Begin the first period, and start the sources. */
void account_open(void);
/*
 * Ask that the next period to begin redirects in bulk. No tracepoint may be on
 * then, so the driver's count of refused frames is taken on trust, and both
 * ports must stay bound and on our data path.
 */
void account_ask_for_bulk(void);
bool account_in_bulk(void);
/* Note the ports' settings. Call it after each change to them. */
void account_watch(void);
/* Make a change. If the port runs on our data path, it must lose nothing. */
void account_demand_no_loss(struct side *side, void (*change)(struct side *));
/* The period is not exact, for a reason that no setting shows. */
void account_inexact(void);
/* Call it just before a port's counters go, with its device. */
void account_unbind(const struct side *side);

/*
 * Bring the ports up and repair their links; check that frames flow through
 * both; pause the sources until the period balances, and begin the next.
 */
void account_balance(void);
/* The same, but end: the sources stay stopped and the sockets are empty. */
void account_close(void);

/* Does the port have them even without a program? */
bool account_has_xdp_rings(const struct port *port);

#endif
