/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of "ethtool -N". */
#ifndef SELFTESTS_NTUPLE_H
#define SELFTESTS_NTUPLE_H

#include "ethtool.h"

int ntuple_try(const struct port *port, struct ethtool_rx_flow_spec spec);
int ntuple_try_delete(const struct port *port, __u32 location);
/* Returns how many rules there are. Fills in @locations unless it is NULL. */
unsigned int ntuple_list(const struct port *port, __u32 *locations);
void ntuple_delete_all(void *port);

/* Whether the card has five-tuple filters, for rules of several shapes */
bool ntuple_has_shapes(const struct port *port);

/*
 * Turn ntuple on and add a rule, until the case ends or undo_now() of what is
 * returned.
 */
void *ntuple_add(const struct port *port, struct ethtool_rx_flow_spec spec);
/* The same for one of frame_build()'s flows */
void *ntuple_steer_flow(const struct port *port, unsigned int flow,
			__u64 queue);

#endif
