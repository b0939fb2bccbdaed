// SPDX-License-Identifier: GPL-2.0
/*
 * The E610's copper link, as its firmware shows it. All of it follows the stock
 * driver. The firmware reports on the PHY, and knows nothing of a link that the
 * MAC is forced to have. A reset of the MAC leaves its settings as they are.
 */
#include "nic.h"

#define GET_ABILITIES	0x0600
#define  REPORT_MODE	(7 << 1)
#define  REPORT_ACTIVE	BIT(2)
#define SET_ABILITIES	0x0601
#define RESTART		0x0605
#define GET_STATUS	0x0607
#define  EVENTS_ON	BIT(0)
#define  EVENTS_SET	BIT(1)
#define MUTE_EVENTS	0x0613
#define  EVENT_UP_DOWN	BIT(1)

/* The buffer of the abilities starts with the kinds of link. */
#define AT_ABILITIES	16
#define  PAUSE_TX_RX	3
#define  LOW_POWER	BIT(2)
#define  LINK_ENABLED	BIT(3)
#define  APPLY_NOW	BIT(5)

/* The buffer of the status */
#define AT_LINK		2
#define  LINK_UP	BIT(0)
#define  LINK_MEDIUM	BIT(6)
#define AT_NEGOTIATION	3
#define  NEGOTIATED	BIT(0)
#define  PAUSE_SHIFT	5
#define AT_SPEED	10
#define  SPEED_UNKNOWN	BIT(15)
#define AT_KIND		16

/* The fastest first */
static const struct {
	u32 mbps;
	u64 kind;
	u16 speed;
} modes[] = {
	{ FULL_MBPS, BIT(12), BIT(5) },
	{ 1000, BIT(2), BIT(2) },
	{ 100, BIT(0), BIT(1) },
};

static u64 all_kinds(void)
{
	u64 kinds = 0;

	for (int i = 0; i < ARRAY_SIZE(modes); i++)
		kinds |= modes[i].kind;
	return kinds;
}

static bool is_up(const struct nic *n)
{
	return n->mbps && !n->knob[MODEL_LINK_LOST];
}

static void show_abilities(struct admin *admin, bool active)
{
	memset(admin->buffer, 0, ADMIN_BUFFER_LEN);
	stq_le_p(admin->buffer, active ? admin->kinds : all_kinds());
	admin->buffer[AT_ABILITIES] = active ? admin->abilities :
					       PAUSE_TX_RX | LINK_ENABLED;
}

static void set_abilities(struct nic *n)
{
	u8 abilities = n->admin.buffer[AT_ABILITIES];

	n->admin.kinds = ldq_le_p(n->admin.buffer);
	n->admin.abilities = abilities & ~APPLY_NOW;
	if (abilities & APPLY_NOW)
		link_retrain(n);
}

/* The partner agrees to any use of pause frames. */
static void show_status(struct nic *n)
{
	u8 *status = n->admin.buffer;

	memset(status, 0, ADMIN_BUFFER_LEN);
	status[AT_LINK] = LINK_MEDIUM;
	stw_le_p(status + AT_SPEED, SPEED_UNKNOWN);
	for (int i = 0; is_up(n) && i < ARRAY_SIZE(modes); i++) {
		if (modes[i].mbps != n->mbps)
			continue;
		status[AT_LINK] |= LINK_UP;
		status[AT_NEGOTIATION] =
			NEGOTIATED |
			(n->admin.abilities & PAUSE_TX_RX) << PAUSE_SHIFT;
		stw_le_p(status + AT_SPEED, modes[i].speed);
		stq_le_p(status + AT_KIND, modes[i].kind);
	}
}

/* Returns false for a command that is not the link's. */
bool admin_link_command(struct nic *n, u16 opcode, u8 *params)
{
	switch (opcode) {
	case GET_ABILITIES:
		show_abilities(&n->admin,
			       (params[2] & REPORT_MODE) == REPORT_ACTIVE);
		return true;
	case SET_ABILITIES:
		set_abilities(n);
		return true;
	case RESTART:
		link_retrain(n);
		return true;
	case GET_STATUS:
		if (params[2] & EVENTS_SET)
			n->admin.wants_events = params[2] & EVENTS_ON;
		params[2] = n->admin.wants_events;
		show_status(n);
		return true;
	case MUTE_EVENTS:
		n->admin.muted = lduw_le_p(params + 8);
		return true;
	}
	return false;
}

/* Takes the event that is waiting, and returns its opcode; or 0. */
u16 admin_link_event(struct nic *n)
{
	if (!n->admin.event)
		return 0;

	n->admin.event = false;
	show_status(n);
	return GET_STATUS;
}

void admin_link_update(struct nic *n)
{
	struct admin *admin = &n->admin;

	if (admin->was_up == is_up(n))
		return;

	admin->was_up = is_up(n);
	if (admin->wants_events && !(admin->muted & EVENT_UP_DOWN)) {
		admin->event = true;
		irq_other(n, EICR_FIRMWARE);
	}
}

/* As phy_negotiate() */
u32 admin_link_negotiate(const struct nic *n, u32 best)
{
	if ((n->admin.abilities & (LINK_ENABLED | LOW_POWER)) != LINK_ENABLED)
		return 0;

	for (int i = 0; i < ARRAY_SIZE(modes); i++)
		if (n->admin.kinds & modes[i].kind && modes[i].mbps <= best)
			return modes[i].mbps;
	return 0;
}

void admin_link_reset(struct nic *n)
{
	n->admin = (struct admin){
		.kinds = all_kinds(),
		.abilities = LINK_ENABLED,
		.muted = UINT16_MAX,
	};
}
