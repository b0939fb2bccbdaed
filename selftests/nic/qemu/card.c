// SPDX-License-Identifier: GPL-2.0
/* The cards that a port can be on, as the stock driver knows them */
#include "nic.h"

static const struct card cards[] = {
	{
		.name = "kx4", .id = 0x10f7, .vf_id = 0x10ed,
		.mac = MAC_82599, .medium = MEDIUM_BACKPLANE,
		.rx_buffer_kb = 512,
	}, {
		.name = "x520", .id = 0x10fb, .vf_id = 0x10ed,
		.mac = MAC_82599, .medium = MEDIUM_SFP,
		.rx_buffer_kb = 512,
	}, {
		.name = "x540", .id = 0x1528, .vf_id = 0x1515,
		.mac = MAC_X540, .medium = MEDIUM_COPPER,
		.rx_buffer_kb = 384,
	}, {
		.name = "x550", .id = 0x1563, .vf_id = 0x1565,
		.mac = MAC_X550, .medium = MEDIUM_COPPER,
		.rx_buffer_kb = 384,
	}, {
		.name = "x553", .id = 0x15c2, .vf_id = 0x15c5,
		.mac = MAC_X550, .medium = MEDIUM_KR,
		.rx_buffer_kb = 384,
	}, {
		.name = "e610", .id = 0x57b0, .vf_id = 0x57ad,
		.mac = MAC_X550, .medium = MEDIUM_ADMIN,
		.rx_buffer_kb = 384,
	},
};

/* Without a @name, the first */
const struct card *card_find(const char *name)
{
	for (int i = 0; i < ARRAY_SIZE(cards); i++)
		if (!name || !strcmp(name, cards[i].name))
			return &cards[i];
	return NULL;
}
