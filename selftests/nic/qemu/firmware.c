// SPDX-License-Identifier: GPL-2.0
/*
 * The host interface of the X550's firmware (8.2.2.20). The commands follow the
 * stock driver, which reads the NVM, stops the receiver and reaches the X553's
 * PHY. Each is done at once.
 */
#include "nic.h"

#define ACCESS_PHY	0x0b
#define READ_NVM	0x31
#define DRIVER_INFO	0xdd
#define STOP_RECEIVER	0xde
#define STATUS_OK	BIT(16)
#define DATA_AT		12
#define MAX_READ	1024

/* Address and length count bytes, and are big-endian. */
static bool read_nvm(struct nic *n)
{
	u32 word = bswap32(reg(n, FLEX_MNG + 4)) / 2;
	u32 len = bswap16(reg(n, FLEX_MNG + 8));

	if (len > MAX_READ)
		return false;
	for (u32 at = 0; at < len; at += 4, word += 2)
		reg_set(n, FLEX_MNG + DATA_AT + at,
			(u32)nvm_word(n, word + 1) << 16 | nvm_word(n, word));
	return true;
}

/* Address and value are big-endian. The answer follows the header. */
static bool access_phy(struct nic *n)
{
	u16 address = bswap16(reg(n, FLEX_MNG + 4) >> 16);
	u32 value = reg(n, FLEX_MNG + 8) >> 16 | reg(n, FLEX_MNG + 12) << 16;

	if (n->card->medium != MEDIUM_KR)
		return false;
	if (reg_byte(n, FLEX_MNG, 5))
		kr_write(n, address, bswap32(value));
	reg_set(n, FLEX_MNG + 4, bswap32(kr_read(n, address)));
	return true;
}

static bool execute(struct nic *n, u8 command)
{
	switch (command) {
	case ACCESS_PHY:
		return access_phy(n);
	case READ_NVM:
		return read_nvm(n);
	case STOP_RECEIVER:
		reg_set(n, RXCTRL, reg(n, RXCTRL) & ~RXCTRL_ENABLE);
		return true;
	}
	return command == DRIVER_INFO;
}

/* HICR has been written. */
void firmware_command(struct nic *n)
{
	u8 command = reg_byte(n, FLEX_MNG, 0);
	bool valid = reg(n, HICR) & HICR_COMMAND && execute(n, command);
	u32 answer_len = command == ACCESS_PHY ? sizeof(u32) : 0;

	if (valid)
		reg_set(n, FLEX_MNG, command | answer_len << 8 | STATUS_OK);
	reg_set(n, HICR, HICR_ENABLED | (valid ? HICR_VALID : 0));
}
