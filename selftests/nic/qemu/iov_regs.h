/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The registers for pools and VFs: the port's (8.2.2.22) and a VF's (8.3.2).
 * These follow the stock driver: VFLRE, GCR_EXT, and the addresses at which the
 * port shows a VF's statistics.
 */
#ifndef MODEL_IOV_REGS_H
#define MODEL_IOV_REGS_H

#define POOLS			64
#define VFS			63
#define VF_VECTORS		3
#define VLAN_POOL_FILTERS	64
#define MAILBOX_BYTES		64

/* Fields of the registers and descriptors in regs.h */
#define EICR_MAILBOX		BIT(19)
#define RDRXCTL_MBINTEN		BIT(28)
#define DMATXCTL_MDP_EN		BIT(5)
#define DMATXCTL_MBINTEN	BIT(6)
#define ETQF_POOL_ENABLE	BIT(26)
#define ETQF_ANTISPOOF		BIT(29)
#define VT_CTL_ENABLE		BIT(0)
#define VT_CTL_NO_DEFAULT	BIT(29)
#define VT_CTL_REPLICATE	BIT(30)
#define MRQC_32_POOLS		0xa
#define MRQC_POOL_RSS		BIT(13)
#define MTQC_32_POOLS		(MTQC_POOLS | 2 << 2)
#define Q_WRITE_BACK		0x38	/* TDWBAL and TDWBAH */
#define RXD_LB			BIT(18)
#define TXD_CC			BIT_ULL(39)

#define CTRL_EXT		0x00018
#define  CTRL_EXT_RESET_DONE	BIT(14)
#define VFLRE_HIGH		0x001c0
#define VFLRE_LOW		0x00600
#define PFVFLREC		0x00700
#define PFMBICR			0x00710	/* 16 requests, then 16 acks, in each */
#define PFQDE			0x02f04
#define  PFQDE_DROP		BIT(0)
#define  PFQDE_HIDE_VLAN	BIT(1)
#define  PFQDE_SETTINGS		0x7
#define  PFQDE_WRITE		BIT(16)
#define  PFQDE_READ		BIT(17)
#define LMVM_RX			0x02fa4
#define  LMVM_PF		BIT(17)
#define LVMMC_RX		0x02fa8
#define  LVMMC_RX_SETUP		BIT(1)
#define POOL_MRQC		0x03400
#define  POOL_MRQC_RSS		BIT(0)
#define PFMAILBOX		0x04b00
#define  MAILBOX_POST		BIT(0)	/* STS for the PF, REQ for a VF */
#define  MAILBOX_ACK		BIT(1)
#define  MAILBOX_VFU		BIT(2)
#define  MAILBOX_PFU		BIT(3)
#define  PFMAILBOX_RVFU		BIT(4)
#define PFFLP			0x050b0
#define PFVMTXSW		0x05180
#define PFVFRE			0x051e0
#define PFVMVIR			0x08000
#define  PFVMVIR_ALWAYS		BIT(30)
#define  PFVMVIR_NEVER		BIT(31)
#define LVMMC_TX		0x08108
#define  LVMMC_MAC_HEADER	BIT(0)
#define  LVMMC_SIZE		BIT(8)
#define  LVMMC_OFFLOAD		BIT(10)
#define  LVMMC_CONTEXT_INSIDE	BIT(13)
#define  LVMMC_PAYLEN		BIT(15)
#define  LVMMC_MEMORY		BIT(19)
#define  LVMMC_DESC_TYPE	BIT(20)
#define  LVMMC_CONTEXT_BURST	BIT(23)
#define  LVMMC_SPOOF		BIT(25)
#define  LVMMC_VLAN		BIT(26)
#define  LVMMC_TX_SETUP		BIT(29)
#define PFVFTE			0x08110
#define LMVM_TX			0x08124
#define WQBR_TX			0x08130
#define PFVFSPOOF		0x08200	/* a byte a check, for 8 pools */
#define PFDTXGSWC		0x08220
#define  PFDTXGSWC_LOOPBACK	BIT(0)
#define SSVPC			0x08780
#define PFVMECM			0x08790
#define PFVML2FLT		0x0f000
#define  L2FLT_ALL_UNICAST	BIT(22)
#define  L2FLT_ALL_VLANS	BIT(23)
#define  L2FLT_UNTAGGED		BIT(24)
#define  L2FLT_MTA		BIT(25)
#define  L2FLT_UTA		BIT(26)
#define  L2FLT_BROADCAST	BIT(27)
#define  L2FLT_ALL_MULTICAST	BIT(28)
#define PFVLVF			0x0f100
#define  PFVLVF_ENABLE		BIT(31)
#define PFVLVFB			0x0f200
#define PFUTA			0x0f400
#define GCR_EXT			0x11050
#define  GCR_EXT_VT_MODE	0x3	/* 16, 32 or 64 VFs */
#define PFMBMEM			0x13000
#define POOL_RSSRK		0x18000
#define POOL_RETA		0x19000
#define  POOL_RSS_BYTES		0x40	/* of either table, for each pool */

/* A pool's statistics, as the port shows them */
#define POOL_GPRC		0x0101c	/* these four BLOCK_SIZE_BYTES apart */
#define POOL_GORC_LOW		0x01020
#define POOL_MPRC		0x0d01c
#define POOL_GORC_HIGH		0x0d020
#define POOL_GPTC		0x08300
#define POOL_GOTC		0x08400

/* A VF's BAR 0 */
#define VF_BAR_SIZE		0x4000
#define VFCTRL			0x0000
#define VFSTATUS		0x0008
#define VFLINKS			0x0010
#define VFEICR			0x0100
#define VFEICS			0x0104
#define VFEIMS			0x0108
#define VFEIMC			0x010c
#define VFEIAM			0x0114
#define VFIVAR			0x0120
#define VFIVAR_MISC		0x0140
#define VFMBMEM			0x0200
#define VFMAILBOX		0x02fc
#define  VFMAILBOX_PFSTS	BIT(4)
#define  VFMAILBOX_PFACK	BIT(5)
#define  VFMAILBOX_RSTI		BIT(6)
#define  VFMAILBOX_RSTD		BIT(7)
#define VFPSRTYPE		0x0300
#define VFEITR			0x0820
#define VF_RX_BLOCKS		0x1000
#define VFGPRC			0x101c
#define VFGORC_LOW		0x1020
#define VFGORC_HIGH		0x1024
#define VFMPRC			0x1034
#define VF_TX_BLOCKS		0x2000
#define VFGPTC			0x201c
#define VFGOTC			0x2020
#define VFMRQC			0x3000
#define VFRSSRK			0x3100
#define VFRETA			0x3200

#endif
