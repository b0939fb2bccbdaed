// SPDX-License-Identifier: GPL-2.0
/* A VF's registers (8.3.2), most of which are its pool's part of the port's */
#include "iov.h"

#define NO_ALIAS	UINT32_MAX

/* The @len bytes at @offset are the port's at @base + pool * @stride. */
static const struct alias {
	u32 offset;
	u32 len;
	u32 base;
	u32 stride;
	enum { READ_ONLY, WRITABLE, X550_ONLY } access;
} aliases[] = {
	{ VFSTATUS, 4, STATUS },
	{ VFLINKS, 4, LINKS },
	{ VFGPRC, 4, POOL_GPRC, BLOCK_SIZE_BYTES },
	{ VFGORC_LOW, 4, POOL_GORC_LOW, BLOCK_SIZE_BYTES },
	{ VFGORC_HIGH, 4, POOL_GORC_HIGH, BLOCK_SIZE_BYTES },
	{ VFMPRC, 4, POOL_MPRC, BLOCK_SIZE_BYTES },
	{ VFGPTC, 4, POOL_GPTC, 4 },
	{ VFGOTC, 8, POOL_GOTC, 8 },
	{ VFMBMEM, MAILBOX_BYTES, PFMBMEM, MAILBOX_BYTES, WRITABLE },
	{ VFPSRTYPE, 4, PSRTYPE, 4, WRITABLE },
	{ VFMRQC, 4, POOL_MRQC, 4, X550_ONLY },
	{ VFRSSRK, POOL_RSS_BYTES, POOL_RSSRK, POOL_RSS_BYTES, X550_ONLY },
	{ VFRETA, POOL_RSS_BYTES, POOL_RETA, POOL_RSS_BYTES, X550_ONLY },
};

/* The rest of a queue's block holds statistics, which are not the queue's. */
static bool is_queue_field(u32 field, bool tx)
{
	return field <= Q_TAIL || field == Q_CTL ||
	       (tx ? field >= Q_WRITE_BACK : field == Q_RSCCTL);
}

/*
 * A reset of the port can come while a VF is busy setting up a queue.
 * The VF has to start over (4.2.2.1), and until then the model ignores what it
 * writes to its queues, so that no violation is held against it.
 */
static u32 queue_alias(const struct vf *vf, u32 offset, bool write)
{
	const struct nic *n = vf->nic;
	bool tx = offset >= VF_TX_BLOCKS;
	u32 nth = (offset - (tx ? VF_TX_BLOCKS : VF_RX_BLOCKS)) /
		  BLOCK_SIZE_BYTES;
	u32 field = offset % BLOCK_SIZE_BYTES;
	u32 queue = vf->pool * n->vf_queues + nth;

	if (nth >= n->vf_queues || queue >= QUEUES ||
	    !is_queue_field(field, tx) || (write && vf->stale))
		return NO_ALIAS;
	return (tx ? n->txq[queue].ring.block : n->rxq[queue].ring.block) +
	       field;
}

static u32 unalias(const struct vf *vf, u32 offset, bool write)
{
	for (int i = 0; i < ARRAY_SIZE(aliases); i++) {
		const struct alias *a = &aliases[i];

		if (!within(offset, a->offset, a->len))
			continue;
		if ((write && a->access == READ_ONLY) ||
		    (a->access == X550_ONLY && vf->nic->card->mac != MAC_X550))
			return NO_ALIAS;
		return a->base + vf->pool * a->stride + offset - a->offset;
	}
	return queue_alias(vf, offset, write);
}

/* Until the PF opens it again (4.2.2.2) */
void vf_close_pool(struct vf *vf)
{
	reg_set_bit(vf->nic, PFVFRE, vf->pool, false);
	reg_set_bit(vf->nic, PFVFTE, vf->pool, false);
}

/* Table 4-7 */
void vf_reset(struct vf *vf)
{
	struct nic *n = vf->nic;

	vf_close_pool(vf);
	vf_irq_reset(vf);
	mailbox_vf_reset(vf);
	vf->stale = false;
	for (int i = 0; i < QUEUES; i++) {
		if (n->rxq[i].ring.vf != vf)
			continue;
		tx_halt(n, &n->txq[i]);
		rx_halt(n, &n->rxq[i]);
		malice_release(n, &n->txq[i].ring);
		malice_release(n, &n->rxq[i].ring);
	}
	rx_resume(n);
}

static u64 vf_read(void *opaque, hwaddr offset, unsigned int size)
{
	struct vf *vf = opaque;
	u32 value, alias;

	if (vf->nic->knob[MODEL_REMOVED])
		return UINT32_MAX;
	if (offset == VFMAILBOX)
		return mailbox_vf_read(vf);
	if (vf_irq_read(vf, offset, &value))
		return value;
	alias = unalias(vf, offset, false);
	return alias == NO_ALIAS ? 0 : mac_ops.read(vf->nic, alias, size);
}

static void vf_write(void *opaque, hwaddr offset, u64 value, unsigned int size)
{
	struct vf *vf = opaque;
	u32 alias;

	if (vf->nic->knob[MODEL_REMOVED] || vf_irq_write(vf, offset, value))
		return;
	alias = unalias(vf, offset, true);
	if (alias != NO_ALIAS) {
		mac_ops.write(vf->nic, alias, value, size);
	} else if (offset == VFMAILBOX) {
		mailbox_vf_write(vf, value);
	} else if (offset == VFCTRL && value & CTRL_RESET) {
		/* Like a function reset, but for configuration (4.2.1.6.3) */
		vf_reset(vf);
		mailbox_report_reset(vf);
	}
}

const MemoryRegionOps vf_ops = {
	.read = vf_read,
	.write = vf_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 8 },
	.impl = { .min_access_size = 4, .max_access_size = 4 },
};
