/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx descriptor. */
#ifndef _IXB_RX_DESC_H_
#define _IXB_RX_DESC_H_

#include "hw/port.h"

static __always_inline void ixb_rxd_arm(union ixgbe_adv_rx_desc *desc,
					dma_addr_t addr)
{
	desc->read.pkt_addr = cpu_to_le64(addr);
	/* This is where DD is written back. */
	desc->read.hdr_addr = 0;
}

static inline u32 ixb_rx_status(const union ixgbe_adv_rx_desc *desc)
{
	return le32_to_cpu(READ_ONCE(desc->wb.upper.status_error));
}

static inline u32 ixb_rx_len(const union ixgbe_adv_rx_desc *desc)
{
	return le16_to_cpu(desc->wb.upper.length);
}

/* Is this the write-back of a good frame of one buffer, and nothing else? */
static inline bool ixb_rx_is_plain(u32 status)
{
	const u32 whole = IXGBE_RXD_STAT_DD | IXGBE_RXD_STAT_EOP;

	return (status & (whole | IXGBE_RXDADV_ERR_FRAME_ERR_MASK |
			  IXGBE_RXD_STAT_TSIP)) == whole;
}

/* Leaves the checksum to the stack. A bad one is still counted. */
static inline void ixb_rxd_drop_csum(union ixgbe_adv_rx_desc *desc)
{
	desc->wb.lower.lo_dword.hs_rss.pkt_info &=
		~cpu_to_le16(IXGBE_RXDADV_PKTTYPE_VXLAN);
	if (!(ixb_rx_status(desc) & IXGBE_RXDADV_ERR_TCPE))
		desc->wb.upper.status_error &=
			~cpu_to_le32(IXGBE_RXD_STAT_L4CS);
}

#endif
