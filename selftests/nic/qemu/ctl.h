/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The control device of the NIC model, as both QEMU and the guest see it.
 *
 * It is a PCI function of its own, so it works whatever drives the ports and
 * after they have been removed. The guest fills in the mailbox (BAR 1) and
 * writes a command to the doorbell (BAR 0); the command has been carried out
 * when the write returns. Guest programs use lib/model.h.
 */
#ifndef MODEL_CTL_H
#define MODEL_CTL_H

#include <linux/types.h>

#define MODEL_CTL_VENDOR	0x1234
#define MODEL_CTL_DEVICE	0x8259
#define MODEL_DOORBELL_SIZE	4096
#define MODEL_MAILBOX_SIZE	32768

/* A cable joins the two. A port's number ends its permanent MAC address. */
#define MODEL_PORTS		2
#define MODEL_ADDRESS_PREFIX	"\x02\x82\x59\x90\x00"

/* No length in this file includes the CRC. */
#define MODEL_MIN_FRAME		60
#define MODEL_MAX_FRAME		16384

enum model_pace {
	/*
	 * In order, and only while the link is up and the frame's queue has
	 * descriptors for it. With @burst, at most so many per @interval_us.
	 */
	MODEL_PACE_LOSSLESS,
	/* The same, but a full queue does not hold up the others' flows. */
	MODEL_PACE_OVERLOAD,
	/* @burst frames every @interval_us, whether the port is ready or not */
	MODEL_PACE_TIMED,
	/*
	 * Back to back at the link's speed, whether the port is ready or not.
	 * With @burst, at most so many per @interval_us.
	 */
	MODEL_PACE_LINE,
};

enum model_sizes {
	MODEL_SIZES_SWEEP,	/* len, len + 1, ... len_max, len, ... */
	MODEL_SIZES_MIXED,	/* pseudo-random, the same in every run */
};

/* Errors that the port reports in a descriptor */
#define MODEL_ERR_FRAME		0x1	/* RXE: a MAC error */
#define MODEL_ERR_IP_CSUM	0x2	/* a wrong checksum, hence IPE */
#define MODEL_ERR_L4_CSUM	0x4	/* a wrong checksum, hence L4E */

/*
 * Numbered UDP frames (frame.h) that arrive at a port as if from the wire.
 * Zero selects the default in brackets. Numbers are in host byte order.
 *
 * An endless source that waits for the port, and has no @burst, rests after
 * every 1024 frames until the guest has caught up, so that its tasks still run.
 */
struct model_source {
	__u64 count;		/* [endless] */
	__u64 window_start;	/* frames that come before the window */
	__u64 window_frames;	/* [no measured window] */
	__u32 pace;		/* enum model_pace [lossless] */
	__u32 obeys_pause;	/* waits while the port's pause frames say so */
	__u32 burst;
	__u32 interval_us;	/* of virtual time */
	__u32 len;		/* with the VLAN tag, if any [60] */
	__u32 len_max;		/* [len] */
	__u32 sizes;		/* enum model_sizes [sweep] */
	__u32 flows;		/* source ports src_port, src_port + 1... [1] */
	__u32 vary_ip;		/* flows differ in their source address too */
	__u32 src_ip;		/* [198.18.0.2] */
	__u32 dst_ip;		/* [198.19.0.2] */
	__u32 src_port;		/* [1024] */
	__u32 dst_port;		/* [9] */
	__u32 vlan;		/* tag control information [untagged] */
	__u32 ether_type;	/* [IPv4]; only with a timed or line pace */
	__u32 errors;		/* MODEL_ERR_* */
	__u32 error_every;	/* the last of every so many frames [1] */
	__u8 dst_mac[6];	/* [the port's first unicast filter] */
	__u8 src_mac[6];	/* [02:82:59:90:00:ff] */
};

/*
 * What the sink expects of the numbered frames that a port sends. It ignores
 * the contents of headers, a VLAN tag, and bytes added at the tail.
 */
struct model_sink {
	__s32 head_delta;	/* bytes added in front; negative: removed */
	__s32 tail_delta;	/* bytes added at the end; negative: removed */
	__u32 any_length;	/* check the contents only */
};

enum model_knob {
	MODEL_WIRE,		/* enum model_wire */
	MODEL_TX_LAG_US,	/* read data this long after the tail write */
	MODEL_TX_STALL,		/* 1: send nothing, for no visible reason */
	MODEL_LINK_LOST,	/* 1: this port's link is down */
	MODEL_REMOVED,		/* 1: reads give all ones; no DMA, no IRQ */
	MODEL_PROVOKE,		/* bits of violations that do not fail a run */
	MODEL_TX_STALL_IN,	/* set MODEL_TX_STALL after so many frames */
	MODEL_LINK_MBPS,	/* the partner's best: 100, 1000 [10000] */
	MODEL_PAUSED,		/* 1: the partner sends XOFF without end */
	MODEL_PAUSE_PEER,	/* 1: this port's XOFF reaches the other port */
	MODEL_TX_HANG,		/* enum model_hang */
	MODEL_TX_DAMAGE_LEN,	/* zero the last byte of frames this long */
	MODEL_MNG_VETO,		/* 1: a BMC forbids changes to the link */
	MODEL_KNOBS
};

enum model_wire {
	MODEL_WIRE_CABLE,	/* sent frames pass the sink on to the peer */
	MODEL_WIRE_SINK,	/* sent frames end in the sink */
};

/* Unlike a stall, which outlasts all that a driver does, these have a cure. */
enum model_hang {
	MODEL_HANG_NONE,
	MODEL_HANG_QUEUES,	/* each queue now enabled, until disabled */
	MODEL_HANG_PORT,	/* until a reset; no queue with frames stops */
};

enum model_pcie_error {
	MODEL_PCIE_NONFATAL,
	MODEL_PCIE_FATAL,	/* no DMA until the card's bus is reset */
};

enum model_access {
	MODEL_ACCESS_NONE,	/* the IOMMU has reported a fault */
	MODEL_ACCESS_READ,
	MODEL_ACCESS_WRITE,
};

enum model_violation {
	MODEL_BAD_WTHRESH,	/* a frame without RS while WTHRESH is not 0 */
	MODEL_BAD_RS_GAP,	/* over 40 descriptors between two RS */
	MODEL_BAD_RUNT,		/* a frame under 17 bytes */
	MODEL_BAD_DESC_CHANGED,	/* a descriptor changed behind the tail */
	MODEL_BAD_DMA,		/* refused by the IOMMU, or not to RAM */
	MODEL_BAD_TX_DESC,	/* malformed, or an oversized frame */
	MODEL_BAD_PAYLEN,	/* PAYLEN disagrees with the buffers */
	MODEL_BAD_CONTEXT,	/* none that fits an offload, or pools */
	MODEL_BAD_TAIL,		/* too early, too far, or in mid-frame */
	MODEL_BAD_RING,		/* unusable ring, or one changed in use */
	MODEL_BAD_FILTER,	/* two for a frame, or a table not emptied */
	MODEL_VIOLATIONS
};

/*
 * Counts since QEMU started or MODEL_CMD_CLEAR; a MAC reset leaves them.
 *
 * rx_wire + rx_switched + rx_copies =
 *	rx_delivered + rx_no_link + rx_disabled + rx_filtered + rx_oversize +
 *	rx_no_desc + rx_missed + rx_reset + rx_waiting
 * tx_queued = tx_frames + tx_reset + tx_invalid + tx_waiting
 */
struct model_counters {
	__u64 source_frames;	/* part of rx_wire */
	__u64 source_running;	/* now: 1 while it has more to send */

	__u64 rx_wire;		/* from the source, the cable or loopback */
	__u64 rx_switched;	/* from a pool, through the Tx switch */
	__u64 rx_copies;	/* of either, for a second pool and more */
	__u64 rx_delivered;	/* written to a ring */
	__u64 rx_bytes;		/* of those, as on the wire */
	__u64 rx_errors;	/* of those, marked RXE */
	__u64 rx_coalesced;	/* of those, appended to another by RSC */
	__u64 rx_to_vfs;	/* of those, to a VF's ring */
	__u64 rx_no_link;	/* link down, or port removed */
	__u64 rx_disabled;	/* receiver or queue not enabled; drop rules */
	__u64 rx_filtered;	/* by address, VLAN or pool; pause frames */
	__u64 rx_oversize;	/* for the port or for the queue */
	__u64 rx_no_desc;	/* ring empty, with DROP_EN */
	__u64 rx_missed;	/* packet buffer full */
	__u64 rx_reset;		/* in the packet buffer at a reset */
	__u64 rx_waiting;	/* now: in the packet buffer */
	/*
	 * Part of rx_delivered: written back, but not yet refilled when their
	 * queue stopped. The most that a driver can have discarded unseen.
	 */
	__u64 rx_unreaped;
	__u64 rx_early;		/* waited for a queue's first descriptors */
	__u64 rx_pauses;	/* times that the buffer called for XOFF */

	__u64 tx_queued;	/* frames that a tail write handed over */
	__u64 tx_frames;	/* sent; a TSO request counts once */
	__u64 tx_reset;		/* discarded by a reset or a queue disable */
	__u64 tx_invalid;	/* discarded for a violation */
	__u64 tx_waiting;	/* now: held by lag, stall, pause or link */
	__u64 tx_spoofed;	/* after TSO: not its pool's to send */
	__u64 tx_local;		/* after TSO: switched, and not on the wire */
	__u64 tx_wire;		/* frames on the wire, after TSO */
	__u64 tx_bytes;		/* of those, with padding */
	__u64 tx_descs;
	__u64 tx_writebacks;	/* descriptors written back */

	/* tx_wire = good + damaged + bad_length + duplicate + foreign */
	__u64 sink_good;
	__u64 sink_damaged;	/* wrong pattern, or a broken stamp */
	__u64 sink_bad_length;
	__u64 sink_duplicate;
	__u64 sink_foreign;	/* not a numbered frame */
	__u64 sink_missing;	/* now: gaps between the numbers seen */
	__u64 sink_reordered;	/* good, but after a higher number */

	__u64 mac_resets;
	__u64 link_changes;
	__u64 link_up;		/* now */
	__u64 no_autoneg;	/* now, in the copper PHY */
	__u64 mmio_reads;
	__u64 mmio_writes;
	__u64 rx_tail_writes;
	__u64 tx_tail_writes;
	__u64 interrupts;
	__u64 violations;
	__u64 violation[MODEL_VIOLATIONS];
};

/* What happened between the start and the end of a measured window */
struct model_window {
	__u64 closed;		/* 0: still open, or never opened */
	__u64 ns;		/* virtual time */
	struct model_counters port[MODEL_PORTS];
};

enum model_command {
	MODEL_CMD_RESTORE = 1,	/* stop the source, zero the knobs and sink */
	MODEL_CMD_CLEAR,	/* zero the counters, forget the numbers seen */
	MODEL_CMD_COUNTERS,	/* out: counters */
	MODEL_CMD_SET,		/* in: set */
	MODEL_CMD_START,	/* in: source; replaces a running one */
	MODEL_CMD_STOP,
	MODEL_CMD_SINK,		/* in: sink */
	MODEL_CMD_INJECT,	/* in: frame, which arrives from the wire */
	MODEL_CMD_LAST_FRAME,	/* out: frame, the last that the port sent */
	MODEL_CMD_WINDOW_OPEN,
	MODEL_CMD_WINDOW_CLOSE,
	MODEL_CMD_WINDOW,	/* out: window */
	MODEL_CMD_PCIE_ERROR,	/* in: pcie_error */
	MODEL_CMD_TRY_WRITE,	/* out: access, to the buffer last sent */
	MODEL_CMD_REGISTER,	/* in: reg, its offset; out: reg, its value */
};

struct model_mailbox {
	__u32 port;
	__s32 error;		/* out: 0 or a negative errno */
	union {
		struct model_source source;
		struct model_sink sink;
		struct model_counters counters;
		struct model_window window;
		__u32 pcie_error;
		__u32 access;
		__u32 reg;
		struct {
			__u32 knob;
			__u32 value;
		} set;
		struct {
			__u32 len;
			__u8 data[MODEL_MAX_FRAME];
		} frame;
	};
};

#endif
