/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_XSK_H_
#define _BULK_COMPAT_XSK_H_

#include <net/xdp_sock_drv.h>

static inline void compat_xsk_sync_for_cpu(struct xdp_buff *xdp,
					   struct xsk_buff_pool *pool)
{
#ifdef HAVE_XSK_SYNC_BY_BUFF
	xsk_buff_dma_sync_for_cpu(xdp);
#else
	xsk_buff_dma_sync_for_cpu(xdp, pool);
#endif
}

/* The pool's table of pages, which the kernel's inline helpers read too. If it
 * goes, the build stops.
 */
static inline const dma_addr_t *
compat_xsk_dma_pages(const struct xsk_buff_pool *pool)
{
	return pool->dma_pages;
}

/* As xsk_buff_raw_get_dma(), but with no call. */
static inline dma_addr_t compat_xsk_dma(const dma_addr_t *pages, u64 addr)
{
	if (unlikely(addr > XSK_UNALIGNED_BUF_ADDR_MASK))
		addr = xp_unaligned_add_offset_to_addr(addr);

	return (pages[PFN_DOWN(addr)] & ~XSK_NEXT_PG_CONTIG_MASK) +
	       offset_in_page(addr);
}

/* Takes up to *@n descriptors that sockets want sent, and sets *@n. Where the
 * batch call does not know its array's size, it overruns that when sockets
 * share the pool; @spare is then used instead.
 */
static inline const struct xdp_desc *
compat_xsk_tx_take(struct xsk_buff_pool *pool, u32 *n, struct xdp_desc *spare)
{
#ifdef HAVE_XSK_BATCH_BOUNDED
	*n = xsk_tx_peek_release_desc_batch(pool, *n);
	return pool->tx_descs;
#else
	u32 got = 0;

	while (got < *n && xsk_tx_peek_desc(pool, &spare[got]))
		got++;
	if (got)
		xsk_tx_release(pool);

	*n = got;
	return spare;
#endif
}

#ifdef HAVE_XSK_FRAGS

/* Only the batch call takes whole frames. */
static inline void compat_xsk_set_max_segs(struct net_device *netdev, u32 segs)
{
#ifdef HAVE_XSK_BATCH_BOUNDED
	netdev->xdp_zc_max_segs = segs;
#endif
}

/* Was the socket bound with XDP_USE_SG? */
static inline bool compat_xsk_has_frags(const struct xsk_buff_pool *pool)
{
	return pool->umem->flags & XDP_UMEM_SG_FLAG;
}

/* Some kernels' xsk_is_eop_desc() takes no const descriptor. */
static inline bool compat_xsk_ends_frame(const struct xdp_desc *desc)
{
	return !(desc->options & XDP_PKT_CONTD);
}

#else

/* The kernel may have multi-buffer sockets all the same, and their helpers. It
 * refuses them zero-copy, as the device takes only one segment.
 */
static inline void compat_xsk_set_max_segs(struct net_device *netdev, u32 segs)
{
}

static inline bool compat_xsk_has_frags(const struct xsk_buff_pool *pool)
{
	return false;
}

static inline bool compat_xsk_ends_frame(const struct xdp_desc *desc)
{
	return true;
}

#endif

/* Does the socket keep room for Tx metadata before its frames? */
static inline bool compat_xsk_has_tx_metadata(const struct xsk_buff_pool *pool)
{
#ifdef HAVE_XSK_TX_METADATA
	return pool->tx_metadata_len;
#else
	return false;
#endif
}

#endif
