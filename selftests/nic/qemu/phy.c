// SPDX-License-Identifier: GPL-2.0
/*
 * The copper PHY of the X540 and the X550, behind MDIO (IEEE 802.3, clause 45).
 * Its own registers follow the stock driver. A reset of the MAC leaves it as it
 * is.
 */
#include "nic.h"

#define AT(device, number)	((device) << 16 | (number))
#define PMA_ID_HIGH		AT(1, 2)
#define PMA_ID_LOW		AT(1, 3)
#define PMA_SPEEDS		AT(1, 4)
#define  SPEEDS_10G_1G_100M	0x31
#define PMA_DEVICES		AT(1, 5)
#define  DEVICES_PMA_PCS_XS_AN	0x9a
#define PMA_STATUS		AT(1, 8)
#define  STATUS_PRESENT		0x8000
#define PMA_KINDS		AT(1, 11)
#define  KINDS_BASE_T		0xa4
#define AN_CONTROL		AT(7, 0)
#define  AN_RESTART		BIT(9)
#define  AN_ENABLE		BIT(12)
#define AN_OFFER		AT(7, 16)
#define  OFFER_100M		BIT(8)
#define  OFFER_PAUSE		(3 << 10)
#define AN_PARTNER		AT(7, 19)
#define AN_OFFER_10G		AT(7, 32)
#define  OFFER_10G		BIT(12)
#define AN_OFFER_1G		AT(7, 0xc400)
#define  OFFER_1G		BIT(15)
#define GLOBAL_CONTROL		AT(30, 0)
#define  LOW_POWER		BIT(11)

#define NOBODY			0xffff

static u16 read_phy(const struct nic *n, u32 at)
{
	switch (at) {
	case PMA_ID_HIGH:
		return 0x0154;
	case PMA_ID_LOW:
		return n->card->mac == MAC_X540 ? 0x0200 : 0x0220;
	case PMA_SPEEDS:
		return SPEEDS_10G_1G_100M;
	case PMA_DEVICES:
		return DEVICES_PMA_PCS_XS_AN;
	case PMA_STATUS:
		return STATUS_PRESENT;
	case PMA_KINDS:
		return KINDS_BASE_T;
	case AN_CONTROL:
		return n->count.no_autoneg ? 0 : AN_ENABLE;
	case AN_OFFER:
		return n->phy.offer;
	case AN_PARTNER:
		return n->mbps ? OFFER_100M | OFFER_PAUSE : 0;
	case AN_OFFER_10G:
		return n->phy.offer_10g;
	case AN_OFFER_1G:
		return n->phy.offer_1g;
	case GLOBAL_CONTROL:
		return n->phy.off ? LOW_POWER : 0;
	}
	return 0;
}

static void write_phy(struct nic *n, u32 at, u16 value)
{
	switch (at) {
	case AN_CONTROL:
		n->count.no_autoneg = !(value & AN_ENABLE);
		if (value & AN_RESTART)
			link_retrain(n);
		break;
	case AN_OFFER:
		n->phy.offer = value;
		break;
	case AN_OFFER_10G:
		n->phy.offer_10g = value;
		break;
	case AN_OFFER_1G:
		n->phy.offer_1g = value;
		break;
	case GLOBAL_CONTROL:
		if (n->phy.off != !!(value & LOW_POWER)) {
			n->phy.off = !n->phy.off;
			link_retrain(n);
		}
		break;
	}
}

/* MSCA has been written. A PHY's address is its LAN ID (8.2.2.16.4). */
void phy_command(struct nic *n)
{
	u32 command = reg(n, MSCA);
	u32 at = AT(extract32(command, 16, 5), n->phy.number);
	bool here = n->card->medium == MEDIUM_COPPER &&
		    !(command & MSCA_CLAUSE_22) &&
		    extract32(command, 21, 5) == PCI_FUNC(n->pci.devfn);
	u16 out = reg(n, MSRWD);

	if (!(command & MSCA_BUSY))
		return;
	reg_set(n, MSCA, command & ~MSCA_BUSY);
	if (command & MSCA_READ)
		reg_set(n, MSRWD, (u32)(here ? read_phy(n, at) : NOBODY) << 16 |
			out);
	else if (here && command & MSCA_WRITE)
		write_phy(n, at, out);
	else if (here)
		n->phy.number = command;
}

/* The best speed that both ends offer, or 0. The partner's go up to @best. */
u32 phy_negotiate(const struct nic *n, u32 best)
{
	const struct phy *phy = &n->phy;

	/* Only loopback does without negotiation (15.2.1). */
	if (phy->off || (n->count.no_autoneg && !link_looped(n)))
		return 0;
	if (phy->offer_10g & OFFER_10G && best >= FULL_MBPS)
		return FULL_MBPS;
	if (phy->offer_1g & OFFER_1G && best >= 1000)
		return 1000;
	return phy->offer & OFFER_100M ? 100 : 0;
}

void phy_reset(struct nic *n)
{
	n->count.no_autoneg = false;
	n->phy = (struct phy){
		.offer = OFFER_100M,
		.offer_1g = OFFER_1G,
		.offer_10g = OFFER_10G,
	};
}
