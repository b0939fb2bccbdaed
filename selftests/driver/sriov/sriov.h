/* SPDX-License-Identifier: GPL-2.0 */
#ifndef SRIOV_H
#define SRIOV_H

#include "lib/env.h"
#include "lib/vf.h"

/*
 * Start a case: $NETIF is the PF, with @count VFs, and $PEER stands for the
 * wire. When the case ends, the model must account for every frame.
 */
void sriov_setup(enum driver driver, struct env env, unsigned int count,
		 enum vf_probing probing);
/* One of those VFs, up and passing frames */
struct port *sriov_vf(unsigned int index);

/*
 * The model's counters for $NETIF and its VFs, since sriov_count_anew(). That
 * also zeroes the count of resets in restart_marks().
 */
void sriov_count_anew(void);
struct model_counters sriov_counted(void);

/* xdp.c: the first VF, once it has raised the port's limit on a frame */
struct port *sriov_jumbo_vf(void);
/* It and the wire send the PF frames that fit no page. Each must be counted. */
void sriov_send_too_long(const struct port *vf);

void add_switch_cases(void);
void add_xdp_cases(void);
void add_socket_cases(void);

#endif
