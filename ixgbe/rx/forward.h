/* SPDX-License-Identifier: GPL-2.0 */
/* The frames that one poll sends on, by XDP_TX or by a redirect.
 *
 * All of it lasts only as long as the poll, which is within one RCU grace
 * period. No device, map entry or program that it points to is freed that soon.
 */
#ifndef _IXB_FORWARD_H_
#define _IXB_FORWARD_H_

#include "tx/txq.h"

/* Frames to collect before they are worth a Tx ring's lock. */
#define IXB_BATCH_FRAMES	NAPI_POLL_WEIGHT
/* A batch has room for so many more parts, as a frame may have several. */
#define IXB_BATCH_EXTRA		32
/* Batches that a poll can have open for redirects, and targets of one frame. */
#define IXB_EGRESS_PORTS	8

/**
 * struct ixb_egress - a batch of frames for one port
 * @next: the first free entry of @part
 * @from: what holds for all of @part
 * @dev: the target that the program has named: the port, or its bond
 * @port: the port; NULL for frames that are lost before a bond has chosen one
 * @offered: frames for @dev that are not in @part: sent, refused or filtered
 * @sent: those of them that the Tx ring has taken
 * @copies: those of them, and of @part, that are one of a broadcast's
 * @err: what ndo_xdp_xmit would have returned for want of a ring, or 0
 * @part: the frames
 */
struct ixb_egress {
	struct bulk_part *next;
	struct bulk_source from;
	struct net_device *dev;
	struct ixb_port *port;
	u32 offered;
	u32 sent;
	u32 copies;
	int err;
	struct bulk_part part[IXB_BATCH_FRAMES + IXB_BATCH_EXTRA];
};

/**
 * struct ixb_route - what has been found out about a redirect's target
 * @key: the target, from ixb_redirect_key()
 * @plain_lens: how many lengths from IXB_TX_MIN_LEN on need only be added to
 *	@egress; 0 if every frame needs more
 * @egress: the batch, unless @dev is a bond
 * @dev: the device
 * @port: the port that @dev is, or else any member of that bond
 * @prog: the egress program, or NULL
 * @max_len: the longest frame that the core would take for @dev
 * @way: IXB_RX_REDIRECT_BULK, or the counter of the reason to use the core
 */
struct ixb_route {
	unsigned long key;
	size_t plain_lens;
	struct ixb_egress *egress;
	struct net_device *dev;
	struct ixb_port *port;
	struct bpf_prog *prog;
	u32 max_len;
	enum ixb_rx_stat way;
};

/**
 * struct ixb_broadcast - the same for a broadcast
 * @map: its devmap, or NULL before the poll's first
 * @flags: its BPF_F_ flags
 * @way: as for a route
 * @targets: how many it has; if @way is the core's, this may stop at 2
 * @target: those
 */
struct ixb_broadcast {
	const struct bpf_map *map;
	u32 flags;
	enum ixb_rx_stat way;
	u32 targets;
	struct ixb_route target[IXB_EGRESS_PORTS];
};

/**
 * struct ixb_forward - the frames that one poll sends on
 * @route_end: the first entry of @route that is not in use
 * @egress_end: the same for @egress
 * @by_core: frames that the core has taken
 * @explained: those of them whose reason has been counted
 * @flush_core: the core may have queued frames, although @by_core is 0
 * @core_only: the core may hold a frame for one of our ports, which no later
 *	frame may overtake
 * @route: the targets
 * @tx: the batch for XDP_TX
 * @egress: the batches for redirects
 * @broadcast: the last broadcast's targets
 * @egress_info: what an egress program sees of the Rx queue, as in the core
 */
struct ixb_forward {
	struct ixb_route *route_end;
	struct ixb_egress *egress_end;
	u32 by_core;
	u32 explained;
	bool flush_core;
	bool core_only;
	struct ixb_route route[IXB_EGRESS_PORTS];
	struct ixb_egress tx;
	struct ixb_egress egress[IXB_EGRESS_PORTS];
	struct ixb_broadcast broadcast;
	struct xdp_rxq_info egress_info;
};

static inline u32 ixb_egress_parts(const struct ixb_egress *egress)
{
	return egress->next - egress->part;
}

/* For a frame of one part. */
static __always_inline struct bulk_part *
ixb_egress_push(struct ixb_egress *egress, const struct bulk_buf *slot,
		void *data, u32 len)
{
	struct bulk_part part = { *slot, data, len };
	struct bulk_part *to = egress->next++;

	*to = part;
	return to;
}

/* trace.c */
void ixb_trace_init(void);
bool ixb_trace_works(void);
bool ixb_trace_redirects(void);
void ixb_trace_redirect(const struct net_device *from,
			const struct bpf_prog *prog,
			const struct bpf_redirect_info *ri, const void *target,
			int err);
void ixb_trace_batches(const struct net_device *from, struct ixb_egress *egress,
		       const struct ixb_egress *end);

#endif
