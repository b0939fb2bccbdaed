// SPDX-License-Identifier: GPL-2.0
/* The EEPROM or flash: as little as the stock driver accepts */
#include "nic.h"

#define WORD_FIRMWARE	0x0f
#define WORD_SFP_LIST	0x2b
#define WORD_CHECKSUM	0x3f
#define HEADER_WORDS	0x42	/* the X550 sums two words past the checksum */
#define SUM		0xbaba
#define ERASED		0xffff

enum { FIRMWARE = 0x50, PATCH = 0x58, SFP_LIST = 0x60, SFP_SCRIPT = 0x68 };

/*
 * An SFP+ card needs firmware past version 5 (ixgbe_verify_fw_version_82599())
 * and a script for each kind of module (ixgbe_get_sfp_init_sequence_offsets()).
 * Kinds 3 and 4 are a copper cable in the first and in the second port.
 */
static const u16 sfp_image[] = {
	[WORD_FIRMWARE] = FIRMWARE,
	[WORD_SFP_LIST] = SFP_LIST,
	[FIRMWARE + 4] = PATCH,
	[PATCH + 7] = 6,
	[SFP_LIST + 1] = 3, SFP_SCRIPT, 4, SFP_SCRIPT, ERASED,
	[SFP_SCRIPT + 1] = ERASED,
};

#define SECTOR_WORDS	2048
#define SECTORS		8
#define IN_SECTORS	BIT(15)

enum { NVM_BANK = 1, ROM_BANK = 3, NETLIST_BANK = 5 };

/*
 * The E610's first sector says where its three pairs of banks are, and how long
 * (ixgbe_determine_active_flash_banks()). The option ROM must have a version
 * record whose bytes sum to 0, and the netlist a module of some length.
 */
static const u16 flash_image[SECTORS * SECTOR_WORDS] = {
	[0] = BIT(6),
	[0x42] = IN_SECTORS | NVM_BANK, 1, IN_SECTORS | ROM_BANK, 1,
		 IN_SECTORS | NETLIST_BANK, 1,
	[ROM_BANK * SECTOR_WORDS] = '$' | 'C' << 8, 'I' | 'V' << 8,
				    (u8)-('$' + 'C' + 'I' + 'V'),
	[NETLIST_BANK * SECTOR_WORDS] = 0x11b, 0, 0x30,
};

static u16 stored(const struct nic *n, u32 word)
{
	if (n->card->medium == MEDIUM_ADMIN && word < ARRAY_SIZE(flash_image))
		return flash_image[word];
	if (n->card->medium == MEDIUM_SFP && word < ARRAY_SIZE(sfp_image))
		return sfp_image[word];
	return word < HEADER_WORDS ? 0 : ERASED;
}

u16 nvm_word(const struct nic *n, u32 word)
{
	u16 rest = SUM;

	if (word != WORD_CHECKSUM)
		return stored(n, word);
	for (u32 i = 0; i < WORD_CHECKSUM; i++)
		rest -= stored(n, i);
	return rest;
}

/* Returns false beyond the end, which is how the driver finds the size. */
bool nvm_read_flash(const struct nic *n, u32 offset, u8 *data, u32 len)
{
	if (offset + len > sizeof(flash_image))
		return false;

	for (u32 at = offset; at < offset + len; at++)
		*data++ = nvm_word(n, at / 2) >> at % 2 * 8;
	return true;
}
