/* SPDX-License-Identifier: GPL-2.0 */
/* An Rx descriptor, as it is read (7.1.5.2.1) and written back (7.1.5.2.2). */
#ifndef _IXB_RX_DESC_H_
#define _IXB_RX_DESC_H_

#include "hw/port.h"

static __always_inline void ixb_rxd_arm(union ixgbe_adv_rx_desc *desc,
					dma_addr_t addr)
{
	desc->read.pkt_addr = cpu_to_le64(addr);
	/* DD is written back here. Without header split it is no address. */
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

/* Is this the write-back of a good frame of one buffer, and nothing else? Only
 * DD and the length are valid without EOP (7.1.5.2.2). The error mask is the
 * stock driver's, and holds RXE. A timestamp ends the frame (7.1.6.2).
 */
static inline bool ixb_rx_is_plain(u32 status)
{
	const u32 whole = IXGBE_RXD_STAT_DD | IXGBE_RXD_STAT_EOP;

	return (status & (whole | IXGBE_RXDADV_ERR_FRAME_ERR_MASK |
			  IXGBE_RXD_STAT_TSIP)) == whole;
}

/* Leaves the checksum to the stack. A bad one is still counted (7.1.6.3). */
static inline void ixb_rxd_drop_csum(union ixgbe_adv_rx_desc *desc)
{
	desc->wb.lower.lo_dword.hs_rss.pkt_info &=
		~cpu_to_le16(IXGBE_RXDADV_PKTTYPE_VXLAN);
	if (!(ixb_rx_status(desc) & IXGBE_RXDADV_ERR_TCPE))
		desc->wb.upper.status_error &=
			~cpu_to_le32(IXGBE_RXD_STAT_L4CS);
}

#endif
