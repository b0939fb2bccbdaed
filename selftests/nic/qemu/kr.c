// SPDX-License-Identifier: GPL-2.0
/*
 * The X553's backplane PHY, which the driver reaches through the firmware. All
 * of it follows the stock driver. A reset of the MAC leaves it as it is.
 */
#include "nic.h"

/* Each port has its registers at a multiple of this. */
#define PORT_SPAN		0x4000
#define KR_STATUS		0x200
#define  STATUS_NEGOTIATED	BIT(28)
#define KR_CONTROL		0x20c
#define  CONTROL_OFFER_1G	BIT(16)
#define  CONTROL_OFFER_10G	BIT(18)
#define  CONTROL_RESTART	BIT(31)
#define KR_PAUSE		0x22c
#define KR_PARTNER		0x36c
#define  PARTNER_PAUSE		(3 << 10)

u32 kr_read(const struct nic *n, u16 address)
{
	switch (address % PORT_SPAN) {
	case KR_STATUS:
		return n->mbps ? STATUS_NEGOTIATED : 0;
	case KR_CONTROL:
		return n->kr.control;
	case KR_PAUSE:
		return n->kr.pause;
	case KR_PARTNER:
		return n->mbps ? PARTNER_PAUSE : 0;
	}
	return 0;
}

void kr_write(struct nic *n, u16 address, u32 value)
{
	switch (address % PORT_SPAN) {
	case KR_CONTROL:
		n->kr.control = value & ~CONTROL_RESTART;
		if (value & CONTROL_RESTART)
			link_retrain(n);
		break;
	case KR_PAUSE:
		n->kr.pause = value;
		break;
	}
}

/* As phy_negotiate() */
u32 kr_negotiate(const struct nic *n, u32 best)
{
	if (n->kr.control & CONTROL_OFFER_10G && best >= FULL_MBPS)
		return FULL_MBPS;
	return n->kr.control & CONTROL_OFFER_1G && best >= 1000 ? 1000 : 0;
}

void kr_reset(struct nic *n)
{
	n->kr = (struct kr){ .control = CONTROL_OFFER_1G | CONTROL_OFFER_10G };
}
