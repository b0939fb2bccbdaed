// SPDX-License-Identifier: GPL-2.0
/* The register file: reset values, aliases, and who handles which register */
#include "iov.h"

/* 8.2.2.10.15, 8.2.2.16.1, 8.2.2.16.6, 8.2.2.10.2, 8.2.2.8.6, 8.2.2.20.2 */
static const struct {
	u32 offset;
	u32 value;
} reset_values[] = {
	{ TXPBSIZE, 160 * 1024 },
	{ HLREG0, HLREG0_TX_CRC | HLREG0_STRIP_CRC | HLREG0_PAD },
	{ MAXFRS, 1518 << 16 },
	{ DMATXCTL, ETH_P_VLAN << 16 },
	{ VLNCTRL, ETH_P_VLAN },
	{ FWSM, FWSM_VALID },
};

void mac_permanent_address(const struct nic *n, u8 *addr)
{
	memcpy(addr, MODEL_ADDRESS_PREFIX, ETH_ALEN - 1);
	addr[ETH_ALEN - 1] = n->port;
}

/* 8.2.2.9.12 and 8.2.2.20; the link modes follow the stock driver. */
static void set_card_values(struct nic *n)
{
	reg_set(n, RXPBSIZE, n->card->rx_buffer_kb * 1024);
	if (n->card->mac == MAC_X550)
		reg_set(n, HICR, HICR_ENABLED);
	if (n->card->medium == MEDIUM_BACKPLANE)
		reg_set(n, AUTOC, AUTOC_10G_KX4);
	if (n->card->medium == MEDIUM_SFP) {
		reg_set(n, AUTOC, AUTOC_10G_SERIAL);
		reg_set(n, AUTOC2, AUTOC2_SFI);
	}
}

void mac_reset(struct nic *n)
{
	u8 addr[ETH_ALEN];

	memset(n->regs, 0, sizeof(n->regs));
	iov_reset(n);
	tx_reset(n);
	pause_reset(n);
	rx_reset(n);
	fdir_reset(n);
	n->tuples_written = 0;
	n->i2c = (struct i2c){};
	link_retrain(n);
	irq_reset(n);

	for (int i = 0; i < ARRAY_SIZE(reset_values); i++)
		reg_set(n, reset_values[i].offset, reset_values[i].value);
	set_card_values(n);
	mac_permanent_address(n, addr);
	reg_set(n, RAR, ldl_le_p(addr));
	reg_set(n, RAR + 4, lduw_le_p(addr + 4) | RAH_VALID);
}

/* Some registers have a second address (8.2.2.9.9, 8.2.2.8.10, 8.2.2.8.17). */
static u32 unalias(const struct nic *n, u32 offset)
{
	bool moved = n->card->medium >= MEDIUM_KR;

	if (moved && (offset == EEC_MOVED || offset == FWSM_MOVED))
		return offset == EEC_MOVED ? EEC : FWSM;
	if (within(offset, SRRCTL_ALIAS, 16 * 4))
		return RX_BLOCKS_LOW + Q_SRRCTL +
		       (offset - SRRCTL_ALIAS) / 4 * BLOCK_SIZE_BYTES;
	if (within(offset, RAR_ALIAS, 16 * 8))
		return offset - RAR_ALIAS + RAR;
	if (within(offset, PSRTYPE_ALIAS, 16 * 4))
		return offset - PSRTYPE_ALIAS + PSRTYPE;
	return offset;
}

static struct rx_queue *rx_queue_at(struct nic *n, u32 offset)
{
	const u32 half = QUEUES / 2 * BLOCK_SIZE_BYTES;

	if (within(offset, RX_BLOCKS_LOW, half))
		return &n->rxq[(offset - RX_BLOCKS_LOW) / BLOCK_SIZE_BYTES];
	if (within(offset, RX_BLOCKS_HIGH, half))
		return &n->rxq[(offset - RX_BLOCKS_HIGH + half) /
			       BLOCK_SIZE_BYTES];
	return NULL;
}

static struct tx_queue *tx_queue_at(struct nic *n, u32 offset)
{
	if (within(offset, TX_BLOCKS, QUEUES * BLOCK_SIZE_BYTES))
		return &n->txq[(offset - TX_BLOCKS) / BLOCK_SIZE_BYTES];
	return NULL;
}

/* STATUS is 8.2.2.1.2. What names no section follows the stock driver. */
static u32 read_general(struct nic *n, u32 offset)
{
	bool sfp = n->card->medium == MEDIUM_SFP;
	u32 value = reg(n, offset);

	switch (offset) {
	case STATUS:
		return PCI_FUNC(n->pci.devfn) << STATUS_LAN_ID_SHIFT |
		       (n->count.link_up ? STATUS_LINK_UP : 0);
	case LINKS:
		return link_status(n);
	case TFCS:
		/* All frames are in class 0 (8.2.2.3.8). */
		return TFCS_XON & ~(u32)pause_active(n);
	case MMNGC:
		return n->knob[MODEL_MNG_VETO] ? MMNGC_VETO : 0;
	case AUTOC:
		return value & ~AUTOC_RESTART;
	case ANLP1:
		return ANLP1_STATE;
	case ESDP:
		return value | (sfp ? ESDP_MODULE_PRESENT : 0);
	case I2CCTL:
		return sfp ? sfp_read(n) : value;
	case SYSTIMR:
		if (n->card->mac == MAC_X550)
			systime_latch(n);
		return 0;
	case SECTXSTAT:
	case SECRXSTAT:
		return SECSTAT_READY;
	case FDIRCTRL:
		/* Only a table that has been given memory (7.1.3.6.11) */
		return (value & ~FDIRCTRL_DONE) |
		       (value & FDIRCTRL_SIZE ? FDIRCTRL_DONE : 0);
	case EEC:
		return EEC_PRESENT |
		       (value & EEC_REQUEST ? EEC_REQUEST | EEC_GRANT : 0);
	case EERD:
		return (u32)nvm_word(n, extract32(value, 2, 14)) << 16 |
		       (value & 0xfffc) | EERD_DONE;
	}
	return value;
}

static u32 read_register(struct nic *n, u32 offset)
{
	struct rx_queue *rxq = rx_queue_at(n, offset);
	struct tx_queue *txq = tx_queue_at(n, offset);
	u32 value = reg(n, offset);

	if (stats_clear_on_read(offset)) {
		reg_set(n, offset, 0);
		return value;
	}
	if (rxq || txq)
		return ring_read(n, rxq ? &rxq->ring : &txq->ring,
				 offset % BLOCK_SIZE_BYTES);
	if (irq_read(n, offset, &value))
		return value;
	return read_general(n, offset);
}

/* What a read would give, without its effects */
u32 mac_peek(struct nic *n, u32 offset)
{
	offset = unalias(n, offset);
	if (stats_clear_on_read(offset) || offset == SYSTIMR ||
	    ((rx_queue_at(n, offset) || tx_queue_at(n, offset)) &&
	     offset % BLOCK_SIZE_BYTES == Q_CTL))
		return reg(n, offset);
	return read_register(n, offset == EICR ? EICS : offset);
}

static void write_general(struct nic *n, u32 offset, u32 value)
{
	if (within(offset, RAR, UNICAST_FILTERS * 8) && offset % 8)
		value &= RAH_VALID | 0xffff;
	/* A one releases its queue (8.2.2.22.7). */
	if (within(offset, WQBR_RX, QUEUES / 8))
		value = reg(n, offset) & ~value;
	if (within(offset, FTQF, TUPLE_FILTERS * 4) && value & FTQF_ENABLE)
		n->tuples_written = MAX(n->tuples_written,
					(offset - FTQF) / 4 + 1);
	if (offset == FDIRCTRL)
		fdir_control(n, value);
	reg_set(n, offset, value);

	switch (offset) {
	case CTRL:
		/* 8.2.2.1.1 */
		if (value & (CTRL_RESET | CTRL_LINK_RESET)) {
			n->count.mac_resets++;
			mac_reset(n);
		}
		break;
	case AUTOC:
	case MACC:
	case HLREG0:
	case MFLCN:
		link_update(n);
		break;
	case MSCA:
		phy_command(n);
		break;
	case FDIRCMD:
		fdir_command(n);
		break;
	case SYSTIMH:
		systime_set(n);
		break;
	case HICR:
		if (n->card->mac == MAC_X550)
			firmware_command(n);
		break;
	case FCCFG:
	case FCRTH:
	case FCRTL:
		pause_watch_buffer(n);
		source_resume(n);
		break;
	case RXCTRL:
		rx_resume(n);
		break;
	case DMATXCTL:
		tx_resume(n);
		break;
	}
}

static void write_register(struct nic *n, u32 offset, u32 value)
{
	struct rx_queue *rxq = rx_queue_at(n, offset);
	struct tx_queue *txq = tx_queue_at(n, offset);

	if (stats_clear_on_read(offset))
		return;
	if (rxq)
		rx_write(n, rxq, offset % BLOCK_SIZE_BYTES, value);
	else if (txq)
		tx_write(n, txq, offset % BLOCK_SIZE_BYTES, value);
	else if (offset == I2CCTL)
		sfp_write(n, value);
	else if (!irq_write(n, offset, value) && !iov_write(n, offset, value))
		write_general(n, offset, value);
}

static u64 mac_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct nic *n = opaque;

	n->count.mmio_reads++;
	if (n->knob[MODEL_REMOVED])
		return UINT32_MAX;
	if (offset < REGS_SIZE)
		return read_register(n, unalias(n, offset));
	return n->card->medium == MEDIUM_ADMIN ? admin_read(n, offset) :
						 UINT32_MAX;
}

static void mac_write(void *opaque, hwaddr offset, u64 value,
		      unsigned int size)
{
	struct nic *n = opaque;

	n->count.mmio_writes++;
	if (n->knob[MODEL_REMOVED])
		return;
	if (offset < REGS_SIZE)
		write_register(n, unalias(n, offset), value);
	else if (n->card->medium == MEDIUM_ADMIN)
		admin_write(n, offset, value);
}

const MemoryRegionOps mac_ops = {
	.read = mac_read,
	.write = mac_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 8 },
	.impl = { .min_access_size = 4, .max_access_size = 4 },
};
