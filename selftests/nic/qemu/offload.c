// SPDX-License-Identifier: GPL-2.0
/*
 * From a gathered Tx request to frames on the wire: checksums, segmentation,
 * VLAN tag and padding. Like silicon, this believes the context descriptor and
 * never parses the frame.
 */
#include "iov.h"

#define MIN_REQUEST	17	/* 7.2.3.2.4 */
#define MAX_BASIC_FRAME	(31 * 512)
#define MAX_OTHER_FRAME	(19 * 512)

enum { L4_UDP, L4_TCP, L4_SCTP, L4_RESERVED };

static const u32 l4_min_len[] = { 8, 20, 12 };

/* 7.2.3.2.3 */
void offload_context(struct tx_queue *q, struct desc d)
{
	q->context[!!(d.hi & TXD_SLOT)] = (struct tx_context){
		.valid = true,
		.ip_len = extract64(d.lo, 0, 9),
		.mac_len = extract64(d.lo, 9, 7),
		.vlan = extract64(d.lo, 16, 16),
		.ip4 = extract64(d.hi, 10, 1),
		.l4_type = extract64(d.hi, 11, 2),
		.l4_len = extract64(d.hi, 40, 8),
		.mss = extract64(d.hi, 48, 16),
	};
}

static u32 l4_offset(const struct tx_context *c)
{
	return c->mac_len + c->ip_len;
}

static u32 tso_header_len(const struct tx_context *c)
{
	return l4_offset(c) + c->l4_len;
}

/* The checks of 7.8.4.3.2, made whether or not the driver has asked for them */
static bool context_fits(const struct tx_context *c, u64 cmd, u32 len)
{
	if (!(cmd & (TXD_VLE | TXD_IXSM | TXD_TXSM | TXD_TSE)))
		return true;
	if (!c->valid)
		return false;
	if (cmd & (TXD_IXSM | TXD_TXSM | TXD_TSE) &&
	    (c->mac_len < ETH_HLEN || c->ip_len < 20 || l4_offset(c) > len))
		return false;
	if (cmd & TXD_IXSM && !c->ip4)
		return false;
	if (cmd & TXD_TXSM && (c->l4_type == L4_RESERVED ||
			       l4_offset(c) + l4_min_len[c->l4_type] > len))
		return false;
	return !(cmd & TXD_TSE) ||
	       (cmd & TXD_TXSM && c->l4_type != L4_SCTP && c->mss &&
		c->l4_len >= l4_min_len[c->l4_type] && tso_header_len(c) < len);
}

/*
 * 15.5 KB are for the basic mode (7.2.3.2.4). The rest follows the stock
 * driver: the other modes take 9.5 KB, and a frame must fit into the packet
 * buffer above its threshold (ixgbe_set_rxpba_generic()).
 */
static u32 longest_frame(const struct nic *n)
{
	bool basic = !(reg(n, MTQC) & (MTQC_DCB | MTQC_POOLS)) &&
		     !(reg(n, SECTXCTRL) & SECTXCTRL_IN_USE);

	return MIN(basic ? MAX_BASIC_FRAME : MAX_OTHER_FRAME,
		   reg(n, TXPBSIZE) - reg(n, TXPBTHRESH) * 1024);
}

/*
 * With pools, each frame has CC and a context that holds at least the length of
 * its MAC header (7.2.3.2.4, Tables 7-38 and 7-69).
 */
static bool suits_switch(struct nic *n, struct tx_queue *q,
			 const struct tx_context *c, u64 cmd)
{
	if (!tx_has_pools(n) ||
	    (cmd & TXD_CC && c->valid && c->mac_len >= ETH_HLEN))
		return true;
	violation(n, MODEL_BAD_CONTEXT, "Tx queue %u: pools, but no %s",
		  q->ring.index, cmd & TXD_CC ? "context with MACLEN" : "CC");
	q->fault = cmd & TXD_CC ? LVMMC_MAC_HEADER : LVMMC_DESC_TYPE;
	return false;
}

static bool acceptable(struct nic *n, struct tx_queue *q,
		       const struct tx_context *c, u64 cmd, u32 len)
{
	u32 header = cmd & TXD_TSE ? tso_header_len(c) : 0;
	u32 longest = cmd & TXD_TSE ? header + c->mss : len;
	u32 paylen = cmd >> TXD_PAYLEN_SHIFT;
	u32 queue = q->ring.index;

	if (len < MIN_REQUEST) {
		violation(n, MODEL_BAD_RUNT, "Tx queue %u: a frame of %u bytes",
			  queue, len);
	} else if (!context_fits(c, cmd, len)) {
		violation(n, MODEL_BAD_CONTEXT,
			  "Tx queue %u: no fitting context for %" PRIx64,
			  queue, cmd);
		q->fault = LVMMC_OFFLOAD;
	} else if (longest > longest_frame(n)) {
		violation(n, MODEL_BAD_TX_DESC,
			  "Tx queue %u: a frame of %u bytes", queue, longest);
		q->fault = LVMMC_SIZE;
	} else if (paylen != len - header) {
		violation(n, MODEL_BAD_PAYLEN,
			  "Tx queue %u: PAYLEN is %u, but the buffers hold %u",
			  queue, paylen, len - header);
		q->fault = LVMMC_PAYLEN;
	} else {
		return suits_switch(n, q, c, cmd);
	}
	return false;
}

/* Each sum includes its own field, which the driver has seeded (7.2.5). */
static void insert_checksums(const struct tx_context *c, u64 cmd, u8 *frame,
			     u32 len)
{
	u8 *ip = frame + c->mac_len;
	u8 *l4 = frame + l4_offset(c);
	u32 l4_bytes = len - l4_offset(c);
	u32 sum;

	if (cmd & TXD_IXSM)
		stw_be_p(ip + 10, net_raw_checksum(ip, c->ip_len));
	if (!(cmd & TXD_TXSM))
		return;
	if (c->l4_type == L4_SCTP) {
		stl_le_p(l4 + 8, sctp_crc(l4, l4_bytes));
		return;
	}

	sum = net_checksum_add(l4_bytes, l4);
	/* A TSO seed leaves out the length, which differs by segment. */
	if (cmd & TXD_TSE)
		sum += l4_bytes;
	if (c->l4_type == L4_TCP)
		stw_be_p(l4 + 16, net_checksum_finish(sum));
	else
		stw_be_p(l4 + 6, net_checksum_finish_nozero(sum));
}

/* VLE and IFCS are in 7.2.3.2.4, and padding in 8.2.2.16.1. */
static void emit(struct nic *n, struct tx_queue *q, const struct tx_context *c,
		 u64 cmd, u8 *frame, u32 len)
{
	int tag = cmd & TXD_VLE ? c->vlan : -1;
	u8 tagged[MODEL_MAX_FRAME];
	bool broken = false;

	if (tx_has_pools(n) && !switch_choose_tag(n, &q->ring, frame, &tag))
		return;
	insert_checksums(c, cmd, frame, len);
	if (tag >= 0) {
		memcpy(tagged, frame, TAG_OFFSET);
		stw_be_p(tagged + TAG_OFFSET, reg(n, DMATXCTL) >> 16);
		stw_be_p(tagged + TAG_OFFSET + 2, tag);
		memcpy(tagged + TAG_OFFSET + TAG_LEN, frame + TAG_OFFSET,
		       len - TAG_OFFSET);
		frame = tagged;
		len += TAG_LEN;
	}

	if (!(cmd & TXD_IFCS)) {
		/* The receiver takes the last four bytes for the CRC. */
		len -= CRC_LEN;
		broken = (u32)ldl_le_p(frame + len) != frame_crc(frame, len);
	}
	if (len < MODEL_MIN_FRAME)
		memset(frame + len, 0, MODEL_MIN_FRAME - len);
	if (tx_has_pools(n) && !switch_frame(n, &q->ring, frame, len, broken))
		return;
	if (cmd & TXD_IFCS && reg(n, HLREG0) & HLREG0_PAD)
		len = MAX(len, MODEL_MIN_FRAME);
	stats_sent(n, q->ring.index, frame, len);
	link_send(n, frame, len, broken);
}

/* 7.2.4.7, with the default masks for TCP's flags (8.2.2.10.3) */
static void fix_segment(const struct tx_context *c, u8 *frame, u32 len,
			u32 index, bool last)
{
	u8 *ip = frame + c->mac_len;
	u8 *l4 = frame + l4_offset(c);

	if (c->ip4) {
		stw_be_p(ip + 2, len - c->mac_len);
		stw_be_p(ip + 4, lduw_be_p(ip + 4) + index);
	} else {
		stw_be_p(ip + 4, len - c->mac_len - 40);
	}

	if (c->l4_type == L4_UDP) {
		stw_be_p(l4 + 4, len - l4_offset(c));
		return;
	}
	stl_be_p(l4 + 4, ldl_be_p(l4 + 4) + index * c->mss);
	if (index && last)
		l4[13] &= ~TH_CWR;
	if (!last)
		l4[13] &= ~(TH_FIN | TH_PUSH);
}

static void segment(struct nic *n, struct tx_queue *q,
		    const struct tx_context *c, u64 cmd, u8 *data, u32 len)
{
	u32 header = tso_header_len(c);
	u8 frame[MODEL_MAX_FRAME];

	for (u32 at = header, i = 0; at < len; at += c->mss, i++) {
		u32 part = MIN(c->mss, len - at);

		memcpy(frame, data, header);
		memcpy(frame + header, data + at, part);
		fix_segment(c, frame, header + part, i, at + part == len);
		emit(n, q, c, cmd, frame, header + part);
	}
}

/* @cmd is from the first data descriptor. @data has room for padding. */
bool offload_send(struct nic *n, struct tx_queue *q, u64 cmd, u8 *data,
		  u32 len)
{
	const struct tx_context *c = &q->context[!!(cmd & TXD_SLOT)];

	if (!acceptable(n, q, c, cmd, len))
		return false;
	if (cmd & TXD_TSE)
		segment(n, q, c, cmd, data, len);
	else
		emit(n, q, c, cmd, data, len);
	return true;
}
