// SPDX-License-Identifier: GPL-2.0
/* Sends a zero-copy socket's frames, with the checksums that it asks for. */
#include <linux/ip.h>
#include <linux/tcp.h>
#include <linux/udp.h>

#include "tx/desc.h"
#include "xsk/xsk.h"

/* The longest IP header that a context descriptor can state (7.2.3.2.3). */
#define IXB_IPLEN_MAX	511

/**
 * struct ixb_csum - a checksum to insert, as for CHECKSUM_PARTIAL
 * @wanted: the frame asks for one
 * @start: the first byte to sum
 * @offset: of the field from there
 */
struct ixb_csum {
	bool wanted;
	u16 start;
	u16 offset;
};

#ifdef HAVE_XSK_TX_METADATA

static void ixb_xsk_request_csum(u16 start, u16 offset, void *priv)
{
	*(struct ixb_csum *)priv = (struct ixb_csum){ true, start, offset };
}

/* No timestamp: the card latches one frame's in a register. */
static const struct xsk_tx_metadata_ops ixb_xsk_tx_ops = {
	.tmo_request_checksum	= ixb_xsk_request_csum,
};

/* The kernel's helpers differ from release to release, and some of them read
 * the socket's memory twice.
 */
static void ixb_xsk_read_metadata(struct xsk_buff_pool *xsk,
				  const struct xdp_desc *desc,
				  struct ixb_csum *csum)
{
	const struct xsk_tx_metadata *meta;

	if (!(desc->options & XDP_TX_METADATA) ||
	    xsk->tx_metadata_len < offsetofend(struct xsk_tx_metadata,
					       request.csum_offset))
		return;

	meta = xsk_buff_raw_get_data(xsk, desc->addr) - xsk->tx_metadata_len;
	if (READ_ONCE(meta->flags) & XDP_TXMD_FLAGS_CHECKSUM)
		ixb_xsk_request_csum(READ_ONCE(meta->request.csum_start),
				     READ_ONCE(meta->request.csum_offset),
				     csum);
}

void ixb_xsk_offer_csum(struct net_device *netdev, bool on)
{
	netdev->xsk_tx_metadata_ops = on ? &ixb_xsk_tx_ops : NULL;
}

#else

static void ixb_xsk_read_metadata(struct xsk_buff_pool *xsk,
				  const struct xdp_desc *desc,
				  struct ixb_csum *csum)
{
}

void ixb_xsk_offer_csum(struct net_device *netdev, bool on)
{
}

#endif

/* The hardware knows just where TCP and UDP keep their checksums (7.2.5.2). */
static bool ixb_csum_can_offload(const struct ixb_csum *csum, u32 len)
{
	u32 header;

	if (csum->offset == offsetof(struct tcphdr, check))
		header = sizeof(struct tcphdr);
	else if (csum->offset == offsetof(struct udphdr, check))
		header = sizeof(struct udphdr);
	else
		return false;

	return csum->start >= ETH_HLEN + sizeof(struct iphdr) &&
	       csum->start <= ETH_HLEN + IXB_IPLEN_MAX && !(csum->start & 1) &&
	       csum->start + header <= len;
}

/* A queue remembers its context (7.2.3.2.3), so only a change takes a
 * descriptor. The sum starts at MACLEN + IPLEN (7.2.5.2). Reserved bits stay 0,
 * as in the stock driver.
 */
static void ixb_txq_set_context(struct ixb_txq *txq,
				const struct ixb_csum *csum)
{
	u32 key = csum->start << 16 | csum->offset;
	u32 lens = ETH_HLEN << IXGBE_ADVTXD_MACLEN_SHIFT |
		   (csum->start - ETH_HLEN);
	u32 type = IXB_TXD_CONTEXT;

	if (txq->context == key)
		return;

	if (csum->offset == offsetof(struct tcphdr, check))
		type |= IXGBE_ADVTXD_TUCMD_L4T_TCP;

	*(struct ixgbe_adv_tx_context_desc *)&txq->desc[txq->next] =
		(struct ixgbe_adv_tx_context_desc){
			.vlan_macip_lens = cpu_to_le32(lens),
			.type_tucmd_mlhl = cpu_to_le32(type),
		};
	txq->context = key;
	ixb_txq_advance(txq, 1, 0, 0);
}

static void ixb_csum_insert(struct xsk_buff_pool *xsk,
			    const struct xdp_desc *desc, u32 descs,
			    const struct ixb_csum *csum)
{
	void *start = xsk_buff_raw_get_data(xsk, desc->addr) + csum->start;
	u32 i, done = desc->len - csum->start;
	__wsum sum = csum_partial(start, done, 0);
	__sum16 field;

	for (i = 1; i < descs; done += desc[i++].len) {
		void *data = xsk_buff_raw_get_data(xsk, desc[i].addr);

		sum = csum_block_add(sum, csum_partial(data, desc[i].len, 0),
				     done);
	}

	field = csum_fold(sum) ?: CSUM_MANGLED_0;
	memcpy(start + csum->offset, &field, sizeof(field));
}

/* Queues a frame of @len bytes in @descs descriptors, unless it is bad. */
static void ixb_txq_put_xsk(struct ixb_txq *txq, const struct xdp_desc *desc,
			    u32 descs, u32 len)
{
	struct ixb_csum csum = {};
	bool offload = false;
	__le32 *options;

	ixb_xsk_read_metadata(txq->xsk, desc, &csum);

	/* As in copy mode, the field has to lie in the first buffer. */
	if (unlikely(len > IXB_TX_MAX_LEN) ||
	    (csum.wanted &&
	     csum.start + csum.offset + sizeof(__sum16) > desc->len)) {
		ixb_txq_count(txq, BULK_TX_BAD_FRAME, 1);
		return;
	}

	if (csum.wanted) {
		offload = ixb_csum_can_offload(&csum, len);
		if (offload)
			ixb_txq_set_context(txq, &csum);
		else
			ixb_csum_insert(txq->xsk, desc, descs, &csum);
	}

	options = &txq->desc[txq->next].read.olinfo_status;
	descs = bulk_tx_map_xsk(&txq->tx, txq->xsk, desc, descs, len);
	ixb_txq_put(txq, descs, 1);
	if (offload) {
		*options &= ~cpu_to_le32(IXB_TXD_SECOND);
		*options |= cpu_to_le32(IXGBE_ADVTXD_POPTS_TXSM);
	}
}

/* A burst of nothing but bad frames has no write-back of its own to wait for,
 * yet may not complete before earlier frames do.
 */
static __cold void ixb_txq_skip_burst(struct ixb_txq *txq)
{
	struct bulk_tx_fence fence = bulk_tx_fence(&txq->tx);

	txq->skipped = fence;
	if (txq->open.descs)
		return;

	if (txq->rs_head == txq->rs_tail)
		bulk_tx_release(&txq->tx, fence);
	else
		txq->rs[bulk_ring_prev(txq->rs_head, txq->count)].fence =
			fence;
}

/* Queues the first of the @n at @desc, as far as each is a whole frame without
 * metadata and the ring does not wrap. Returns how many those are. The device
 * needs no syncs.
 */
static u32 ixb_txq_put_plain(struct ixb_txq *txq, const struct xdp_desc *desc,
			     u32 n)
{
	union ixgbe_adv_tx_desc *first = &txq->desc[txq->next], *txd = first;
	const dma_addr_t *pages = compat_xsk_dma_pages(txq->xsk);
	const struct xdp_desc *end;
	u64 cmd = txq->cmd;
	size_t bytes = 0;

	n = min(n, txq->count - txq->next);
	end = desc + min(n, ixb_txq_room(txq, 1));
	for (; desc != end; desc++) {
		size_t len = desc->len;

		if (unlikely(desc->options || len < IXB_TX_MIN_LEN))
			break;

		ixb_txd_whole(txd++, compat_xsk_dma(pages, desc->addr), len,
			      cmd);
		bytes += len;
	}

	n = txd - first;
	ixb_txq_count(txq, BULK_TX_RETAINED, n);
	ixb_txq_advance(txq, n, n, bytes);
	return n;
}

/* Takes the first frame in the @n at @desc. Returns its descriptors. */
static noinline u32 ixb_txq_put_any(struct ixb_txq *txq,
				    const struct xdp_desc *desc, u32 n)
{
	u32 i, len = 0;

	for (i = 0; i < n; i++) {
		len += desc[i].len;
		if (compat_xsk_ends_frame(&desc[i])) {
			/* It may need a context descriptor too. */
			ixb_txq_room(txq, i + 2);
			ixb_txq_put_xsk(txq, desc, i + 1, len);
			return i + 1;
		}
	}
	return n;
}

/* Takes up to @n of the socket's descriptors, and returns how many. */
static u32 ixb_txq_put_burst(struct ixb_txq *txq, u32 n)
{
	bool sync = bulk_dev_need_sync(bulk_tx_dev(&txq->tx));
	const struct xdp_desc *desc;
	u32 i = 0, used = txq->used;

	desc = bulk_tx_take_xsk(&txq->tx, txq->xsk, &n);
	if (!n)
		return 0;

	while (i < n)
		i += (sync ? 0 : ixb_txq_put_plain(txq, &desc[i], n - i)) ?:
		     ixb_txq_put_any(txq, &desc[i], n - i);

	bulk_tx_add_xsk(&txq->tx, txq->xsk, n);
	if (unlikely(txq->used == used || !txq->open.descs))
		ixb_txq_skip_burst(txq);
	return n;
}

/* Returns false if the socket may have more that the ring could take. */
bool ixb_txq_send_xsk(struct ixb_txq *txq)
{
	u32 asked, n;

	lockdep_assert_held(&txq->lock);

	ixb_txq_need_irq(txq);

	/* A frame added after this is announced; one added before is seen. */
	if (xsk_uses_need_wakeup(txq->xsk))
		xsk_set_tx_need_wakeup(txq->xsk);

	/* The ring has room to remember one burst that took no descriptors. */
	if (!ixb_txq_can_send(txq) ||
	    unlikely(bulk_tx_pending(&txq->tx, txq->skipped)))
		return true;

	/* Any frame may need a context descriptor. */
	asked = min(ixb_txq_free(txq) >> compat_xsk_has_tx_metadata(txq->xsk),
		    BULK_XSK_DESCS);
	n = ixb_txq_put_burst(txq, asked);
	if (!n)
		return true;

	ixb_txq_flush(txq);
	/* The socket gives only whole frames. */
	return n + IXB_XSK_SEGS <= asked;
}
