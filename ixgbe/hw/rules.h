/* SPDX-License-Identifier: GPL-2.0 */
/* The rules of "ethtool -N", and the filters of the card that hold them. */
#ifndef _IXB_RULES_H_
#define _IXB_RULES_H_

#include <linux/ethtool.h>
#include <linux/xarray.h>

#include "ixgbe.h"

enum ixb_filter {
	IXB_FILTER_FDIR,	/* Flow Director, which the stock driver runs */
	IXB_FILTER_TUPLE,
	IXB_FILTER_TYPE,
};

/* Of two rules, the one that has the last field in which they differ wins. */
enum ixb_field {
	IXB_PROTOCOL,
	IXB_DST_PORT,
	IXB_SRC_PORT,
	IXB_DST_IP,
	IXB_SRC_IP,
	IXB_FIELDS
};

#define IXB_ADDRESSES	(BIT(IXB_SRC_IP) | BIT(IXB_DST_IP))

/**
 * struct ixb_match - whole fields of an IPv4 packet
 * @value: each as the card's registers have it, or 0 if it is not compared
 * @shape: a bit for each that is compared
 */
struct ixb_match {
	u32 value[IXB_FIELDS];
	u32 shape;
};

/**
 * struct ixb_rule - a rule
 * @spec: as the user gave it
 * @filter: the kind that holds it
 * @match: for a five-tuple filter; empty if none can stand for the rule
 * @slot: its EtherType filter
 */
struct ixb_rule {
	struct ethtool_rx_flow_spec spec;
	enum ixb_filter filter;
	struct ixb_match match;
	u32 slot;
};

/**
 * struct ixb_tuple - a five-tuple filter
 * @match: what it takes
 * @queue: the hardware queue that it sends to, or negative if that is gone
 * @priority: from 1 up; 0 while the filter is free
 */
struct ixb_tuple {
	struct ixb_match match;
	s16 queue;
	u16 priority;
};

/**
 * struct ixb_rules - a port's rules, under RTNL
 * @all: each &struct ixb_rule, by its location
 * @tuples: the five-tuple filters, as the card has them
 * @plan: those that @all needs, in no order
 * @planned: how many they are
 */
struct ixb_rules {
	struct xarray all;
	struct ixb_tuple tuples[IXGBE_MAX_FTQF_FILTERS];
	struct ixb_tuple plan[IXGBE_MAX_FTQF_FILTERS];
	u32 planned;
};

/* Rules stay listed while ntuple is off, as the stock driver's do. */
static inline bool ixb_rules_apply(const struct ixgbe_adapter *adapter)
{
	return adapter->flags & IXGBE_FLAG_FDIR_PERFECT_CAPABLE;
}

/* The hardware queue that @rule sends to, or -1 if the port does not have it. A
 * queue that is disabled drops (7.1.3.6.1), unless pools or classes use all.
 */
static inline int ixb_rule_queue(const struct ixgbe_adapter *adapter,
				 const struct ixb_rule *rule)
{
	u32 queues = adapter->num_rx_queues;
	u64 action = rule->spec.ring_cookie;

	if (action < queues)
		return adapter->rx_ring[action]->reg_idx;
	if (action == RX_CLS_FLOW_DISC && queues &&
	    adapter->rx_ring[queues - 1]->reg_idx != IXGBE_FDIR_DROP_QUEUE)
		return IXGBE_FDIR_DROP_QUEUE;

	return -1;
}

#endif
