/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Registers and descriptor formats, as far as they are modelled: 8.2.1,
 * 7.1.5.2.2 and 7.2.3.2. These are not in the datasheet, and follow the stock
 * driver: the address of RETA, MPC, LXONTXC, LXOFFTXC, EERD, AUTOC, AUTOC2,
 * ANLP1, I2CCTL, the bits named of ESDP and RFCTL, and all that is only the
 * X553's or the E610's.
 */
#ifndef MODEL_REGS_H
#define MODEL_REGS_H

#define BAR0_SIZE		0x80000
#define REGS_SIZE		0x20000	/* the rest of the BAR is flash */
#define QUEUES			128
#define VECTORS			64
#define UNICAST_FILTERS		128
#define TYPE_FILTERS		8
#define TUPLE_FILTERS		128

#define CTRL			0x00000
#define  CTRL_LINK_RESET	BIT(3)
#define  CTRL_RESET		BIT(26)
#define STATUS			0x00008
#define  STATUS_LAN_ID_SHIFT	2
#define  STATUS_LINK_UP		BIT(7)
#define ESDP			0x00020
#define  ESDP_MODULE_PRESENT	BIT(2)
#define I2CCTL			0x00028
#define  I2C_CLOCK_IN		BIT(0)
#define  I2C_CLOCK_OUT		BIT(1)
#define  I2C_DATA_IN		BIT(2)
#define  I2C_DATA_OUT		BIT(3)

#define EICR			0x00800
#define  EICR_QUEUES		0x0000ffff
#define  EICR_OTHERS		0x7fff0000
#define  EICR_FDIR_FULL		BIT(16)
#define  EICR_LSC		BIT(20)
#define  EICR_FIRMWARE		BIT(21)
#define EICS			0x00808
#define EITR_LOW		0x00820	/* vectors 0 to 23 */
#define EITR_HIGH		0x12300
#define  EITR_INTERVAL		0xff8
#define  EITR_NS		256	/* per unit of the masked value */
#define EIMS			0x00880
#define EIMC			0x00888
#define EIAM			0x00890
#define GPIE			0x00898
#define  GPIE_MSIX		BIT(4)
#define  GPIE_EIAME		BIT(30)
#define IVAR			0x00900
#define  IVAR_VALID		BIT(7)
#define IVAR_MISC		0x00a00
#define EICS_EX			0x00a90
#define EIMS_EX			0x00aa0
#define EIMC_EX			0x00ab0
#define EIAM_EX			0x00ad0

/* Each queue has a block of registers, laid out alike for Rx and Tx. */
#define RX_BLOCKS_LOW		0x01000	/* queues 0 to 63 */
#define RX_BLOCKS_HIGH		0x0d000
#define TX_BLOCKS		0x06000
#define BLOCK_SIZE_BYTES	0x40
#define Q_BASE_LOW		0x00
#define Q_BASE_HIGH		0x04
#define Q_LEN			0x08
#define Q_HEAD			0x10
#define Q_SRRCTL		0x14
#define  SRRCTL_KB		0x1f
#define  SRRCTL_TYPE		(7 << 25)
#define  SRRCTL_ONE_BUFFER	BIT(25)
#define  SRRCTL_DROP_EN		BIT(28)
#define Q_TAIL			0x18
#define Q_CTL			0x28
#define  RXDCTL_RLPML		0x3fff
#define  RXDCTL_RLPML_EN	BIT(15)
#define  TXDCTL_WTHRESH		(0x7f << 16)
#define  Q_CTL_ENABLE		BIT(25)
#define  Q_CTL_FLUSH		BIT(26)
#define  RXDCTL_VME		BIT(30)
#define Q_RSCCTL		0x2c
#define  RSCCTL_ENABLE		BIT(0)
#define Q_PACKETS		0x30	/* statistics: the first 16 blocks */
#define Q_BYTES			0x34
#define QPRDC			0x01430

#define SRRCTL_ALIAS		0x02100	/* queues 0 to 15 */
#define RQSMR			0x02300
#define RDRXCTL			0x02f00
#define  RDRXCTL_MDP_EN		BIT(29)
#define WQBR_RX			0x02fb0
#define RXCTRL			0x03000
#define  RXCTRL_ENABLE		BIT(0)
#define FCTTV			0x03200
#define FCRTL			0x03220
#define  FCRTL_XONE		BIT(31)
#define FCRTH			0x03260
#define  FCRT_BYTES		0x7ffe0
#define  FCRTH_ENABLE		BIT(31)
#define RXPBSIZE		0x03c00
#define FCCFG			0x03d00
#define  FCCFG_SEND_PAUSE	BIT(3)
#define LXONTXC			0x03f60
#define LXOFFTXC		0x03f68
#define MPC			0x03fa0

#define STATS_START		0x04000
#define CRCERRS			0x04000
#define PRC64			0x0405c
#define GPRC			0x04074
#define BPRC			0x04078
#define MPRC			0x0407c
#define GPTC			0x04080
#define GORC			0x04088
#define GOTC			0x04090
#define RUC			0x040a4
#define ROC			0x040ac
#define TOR			0x040c0
#define TPR			0x040d0
#define TPT			0x040d4
#define PTC64			0x040d8
#define MPTC			0x040f0
#define BPTC			0x040f4
#define LXONRXCNT		0x041a4
#define LXOFFRXCNT		0x041a8
#define STATS_END		0x04200

#define HLREG0			0x04240
#define  HLREG0_TX_CRC		BIT(0)
#define  HLREG0_STRIP_CRC	BIT(1)
#define  HLREG0_JUMBO		BIT(2)
#define  HLREG0_PAD		BIT(10)
#define  HLREG0_LOOPBACK	BIT(15)
#define MSCA			0x0425c
#define  MSCA_WRITE		BIT(26)
#define  MSCA_READ		BIT(27)
#define  MSCA_CLAUSE_22		BIT(28)
#define  MSCA_BUSY		BIT(30)
#define MSRWD			0x04260
#define MAXFRS			0x04268
#define MFLCN			0x04294
#define  MFLCN_OBEY_PAUSE	BIT(3)
#define AUTOC			0x042a0
#define  AUTOC_FORCE_UP		BIT(0)
#define  AUTOC_RESTART		BIT(12)
#define  AUTOC_10G_KX4		0x2080	/* without autonegotiation */
#define  AUTOC_10G_SERIAL	0x6000
#define LINKS			0x042a4
#define  LINKS_100M		BIT(28)
#define  LINKS_1G		(2 << 28)
#define  LINKS_10G		(3 << 28)
#define  LINKS_UP		BIT(30)
#define AUTOC2			0x042a8
#define  AUTOC2_SFI		(2 << 16)
#define ANLP1			0x042b0
#define  ANLP1_STATE		BIT(16)
#define MMNGC			0x042d0
#define  MMNGC_VETO		BIT(0)
#define MACC			0x04330
#define  MACC_FORCE_UP		BIT(0)
#define TXPBTHRESH		0x04950	/* in KB */
#define DMATXCTL		0x04a80
#define  DMATXCTL_ENABLE	BIT(0)

#define RXCSUM			0x05000
#define  RXCSUM_PCSD		BIT(13)
#define RFCTL			0x05008
#define  RFCTL_RSC_OFF		BIT(5)
#define FCTRL			0x05080
#define  FCTRL_STORE_BAD	BIT(1)
#define  FCTRL_ALL_MULTICAST	BIT(8)
#define  FCTRL_ALL_UNICAST	BIT(9)
#define  FCTRL_BROADCAST	BIT(10)
#define VLNCTRL			0x05088
#define  VLNCTRL_FILTER		BIT(30)
#define MCSTCTRL		0x05090
#define  MCSTCTRL_ENABLE	BIT(2)
#define ETQF			0x05128
#define  ETQF_ENABLE		BIT(31)
#define TSYNCRXCTL		0x05188
#define  TSYNCRXCTL_TYPE	0xe
#define  TSYNCRXCTL_ALL		0x8
#define  TSYNCRXCTL_ENABLE	BIT(4)
#define  TSYNCRXCTL_IN_FRAME	BIT(23)
#define  TSYNCRXCTL_PRIORITY_SHIFT 24
#define VT_CTL			0x051b0
#define MTA			0x05200
#define RAR_ALIAS		0x05400	/* filters 0 to 15 */
#define PSRTYPE_ALIAS		0x05480	/* pools 0 to 15 */
#define MRQC			0x05818
#define  MRQC_TCP4		BIT(16)
#define  MRQC_IP4		BIT(17)
#define  MRQC_IP6		BIT(20)
#define  MRQC_TCP6		BIT(21)
#define  MRQC_UDP4		BIT(22)
#define  MRQC_UDP6		BIT(23)
#define RETA			0x05c00
#define RSSRK			0x05c80
#define MTQC			0x08120
#define  MTQC_DCB		BIT(0)
#define  MTQC_POOLS		BIT(1)
#define TQSM			0x08600
#define QBTC			0x08700
#define SECTXCTRL		0x08800
#define  SECTXCTRL_IN_USE	BIT(2)	/* store and forward */
#define SECTXSTAT		0x08804
#define SYSTIML			0x08c0c
#define SYSTIMH			0x08c10
#define SYSTIMR			0x08c58
#define SECRXSTAT		0x08d04
#define  SECSTAT_READY		BIT(0)
#define VFTA			0x0a000
#define RAR			0x0a200
#define  RAH_VALID		BIT(31)
#define MPSAR			0x0a600
#define TXPBSIZE		0x0cc00
#define TFCS			0x0ce00
#define  TFCS_XON		0xff	/* a bit for each class that may send */
#define SAQF			0x0e000
#define DAQF			0x0e200
#define SDPQF			0x0e400
#define FTQF			0x0e600
#define  FTQF_PROTOCOL		0x3
#define  FTQF_MASK_SHIFT	25
#define  FTQF_ANY_POOL		BIT(30)
#define  FTQF_ENABLE		BIT(31)
#define L34TIMIR		0x0e800
#define PSRTYPE			0x0ea00
#define ETQS			0x0ec00
#define  ETQS_ENABLE		BIT(31)
#define FDIRCTRL		0x0ee00
#define  FDIRCTRL_SIZE		0x3
#define  FDIRCTRL_DONE		BIT(3)
#define  FDIRCTRL_PERFECT	BIT(4)
#define FDIRIPSA		0x0ee18
#define FDIRIPDA		0x0ee1c
#define FDIRPORT		0x0ee20
#define FDIRVLAN		0x0ee24
#define FDIRHASH		0x0ee28
#define FDIRCMD			0x0ee2c
#define  FDIRCMD_BUSY		0x3
#define  FDIRCMD_VALID		BIT(2)
#define  FDIRCMD_UPDATE		BIT(3)
#define  FDIRCMD_CLEAR		BIT(8)
#define  FDIRCMD_DROP		BIT(9)
#define  FDIRCMD_QUEUE_EN	BIT(15)
#define FDIRDIP4M		0x0ee3c
#define FDIRSIP4M		0x0ee40
#define FDIRTCPM		0x0ee44
#define FDIRUDPM		0x0ee48
#define FDIRMATCH		0x0ee58
#define FDIRMISS		0x0ee5c
#define FDIRHKEY		0x0ee68
#define FDIRSKEY		0x0ee6c
#define FDIRM			0x0ee70
#define  FDIRM_VLAN_ID		BIT(0)
#define  FDIRM_PRIORITY		BIT(1)
#define  FDIRM_L4		BIT(3)
#define  FDIRM_FLEX		BIT(4)
#define FDIRSCTPM		0x0ee78
#define ERETA			0x0ee80	/* entries 128 to 511 */

#define EEC			0x10010
#define  EEC_REQUEST		BIT(6)
#define  EEC_GRANT		BIT(7)
#define  EEC_PRESENT		0x2700	/* loaded; 16-bit addresses; 2 KB */
#define EERD			0x10014
#define  EERD_DONE		BIT(1)
#define FWSM			0x10148
#define  FWSM_VALID		BIT(15)
#define FLEX_MNG		0x15800
#define HICR			0x15f00
#define  HICR_ENABLED		BIT(0)
#define  HICR_COMMAND		BIT(1)
#define  HICR_VALID		BIT(2)
#define FWSM_MOVED		0x15f74	/* on the X553 and the E610 */
#define EEC_MOVED		0x15ff8

/* The E610 alone */
#define ADMIN_BAR0_SIZE		0x100000
#define ADMIN_CONTROL		0x82048	/* with HICR's bits */
#define ADMIN_EVENTS		0x83048
#define  ADMIN_EVENTS_SHIFT	24
#define ADMIN_BUFFER		0x84000
#define  ADMIN_BUFFER_LEN	4096
#define ADMIN_DESC		0x85000
#define  ADMIN_DESC_LEN		32
#define NVM_GENS		0xb6100
#define  NVM_GENS_2KB		BIT(5)
#define NVM_FLA			0xb6108
#define  NVM_FLA_LOCKED		BIT(6)

/* An Rx descriptor as written back: the first quadword */
#define RXD_IP4			BIT(4)
#define RXD_IP4_OPTIONS		BIT(5)
#define RXD_IP6			BIT(6)
#define RXD_IP6_OPTIONS		BIT(7)
#define RXD_TCP			BIT(8)
#define RXD_UDP			BIT(9)
#define RXD_SCTP		BIT(10)
#define RXD_ETQF		BIT(15)	/* bits 4 to 6 then name the filter */
#define RXD_RSCCNT_SHIFT	17
/* and the second */
#define RXD_DD			BIT(0)
#define RXD_EOP			BIT(1)
#define RXD_FLM			BIT(2)
#define RXD_VP			BIT(3)
#define RXD_NEXTP_SHIFT		4
#define RXD_UDPCS		BIT(4)
#define RXD_L4CS		BIT(5)
#define RXD_IPCS		BIT(6)
#define RXD_TSIP		BIT(15)
#define RXD_RXE			BIT(29)
#define RXD_L4E			BIT(30)
#define RXD_IPE			BIT(31)

/* A Tx descriptor's second quadword */
#define TXD_LEN			0xffff
#define TXD_TYPE		(BIT_ULL(29) | 0xf00000)
#define TXD_CONTEXT		(BIT_ULL(29) | 0x200000)
#define TXD_DATA		(BIT_ULL(29) | 0x300000)
#define TXD_EOP			BIT_ULL(24)
#define TXD_IFCS		BIT_ULL(25)
#define TXD_RS			BIT_ULL(27)
#define TXD_VLE			BIT_ULL(30)
#define TXD_TSE			BIT_ULL(31)
#define TXD_DD			BIT_ULL(32)
#define TXD_SLOT		BIT_ULL(36)
#define TXD_IXSM		BIT_ULL(40)
#define TXD_TXSM		BIT_ULL(41)
#define TXD_PAYLEN_SHIFT	46

#endif
