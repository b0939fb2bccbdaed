// SPDX-License-Identifier: GPL-2.0
/*
 * The E610's admin interface: a descriptor, a buffer and a control register,
 * through which the driver gives commands to the firmware. No datasheet was at
 * hand, so all of it follows the stock driver. Each command is done at once.
 */
#include "nic.h"

/* In the descriptor */
#define AT_OPCODE	2
#define AT_RESULT	6
#define AT_PARAMS	16

#define GET_VERSION	0x0001
#define TAKE_RESOURCE	0x0008
#define FREE_RESOURCE	0x0009
#define FUNCTION_CAPS	0x000a
#define DEVICE_CAPS	0x000b
#define STOP_RECEIVER	0x000c
#define GET_EVENT	0x0014
#define READ_NVM	0x0701
#define CHECK_NVM	0x0706

enum result { RESULT_OK, RESULT_BAD_OPCODE = 3, RESULT_INVALID = 14 };

#define API_MAJOR	1
#define API_MINOR	7
#define NVM_IS_GOOD	0xbaba

static enum result read_nvm(struct nic *n, const u8 *params)
{
	u32 offset = extract32(ldl_le_p(params), 0, 24);
	u32 len = lduw_le_p(params + 6);

	return len <= ADMIN_BUFFER_LEN &&
	       nvm_read_flash(n, offset, n->admin.buffer, len) ?
	       RESULT_OK : RESULT_INVALID;
}

static enum result execute(struct nic *n, u16 opcode, u8 *params)
{
	switch (opcode) {
	case GET_VERSION:
		params[13] = API_MAJOR;
		params[14] = API_MINOR;
		return RESULT_OK;
	case TAKE_RESOURCE:
	case FREE_RESOURCE:
		return RESULT_OK;
	case FUNCTION_CAPS:
	case DEVICE_CAPS:
		/* The driver needs none of them. */
		stl_le_p(params + 4, 0);
		return RESULT_OK;
	case STOP_RECEIVER:
		reg_set(n, RXCTRL, reg(n, RXCTRL) & ~RXCTRL_ENABLE);
		return RESULT_OK;
	case GET_EVENT:
		/* An event is the answer to a command that nobody gave. */
		stw_le_p(n->admin.desc + AT_OPCODE,
			 admin_link_event(n) ?: GET_EVENT);
		return RESULT_OK;
	case READ_NVM:
		return read_nvm(n, params);
	case CHECK_NVM:
		stw_le_p(params + 2, NVM_IS_GOOD);
		return RESULT_OK;
	}
	return admin_link_command(n, opcode, params) ? RESULT_OK :
						       RESULT_BAD_OPCODE;
}

static u8 *memory_at(struct nic *n, u32 offset)
{
	if (within(offset, ADMIN_DESC, ADMIN_DESC_LEN))
		return n->admin.desc + offset - ADMIN_DESC;
	if (within(offset, ADMIN_BUFFER, ADMIN_BUFFER_LEN))
		return n->admin.buffer + offset - ADMIN_BUFFER;
	return NULL;
}

u32 admin_read(struct nic *n, u32 offset)
{
	const u8 *memory = memory_at(n, offset);

	switch (offset) {
	case ADMIN_CONTROL:
		return n->admin.control | HICR_ENABLED;
	case ADMIN_EVENTS:
		return (u32)n->admin.event <<
		       (ADMIN_EVENTS_SHIFT + PCI_FUNC(n->pci.devfn));
	case NVM_GENS:
		return NVM_GENS_2KB;
	case NVM_FLA:
		return NVM_FLA_LOCKED;
	}
	return memory ? ldl_le_p(memory) : 0;
}

void admin_write(struct nic *n, u32 offset, u32 value)
{
	u8 *desc = n->admin.desc, *memory = memory_at(n, offset);

	if (memory)
		stl_le_p(memory, value);
	if (offset != ADMIN_CONTROL || !(value & HICR_COMMAND))
		return;

	stw_le_p(desc + AT_RESULT,
		 execute(n, lduw_le_p(desc + AT_OPCODE), desc + AT_PARAMS));
	n->admin.control = HICR_VALID;
}
