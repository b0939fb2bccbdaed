// SPDX-License-Identifier: GPL-2.0
/* Keeps the hardware from writing past a zero-copy socket's chunks. */
#include "xsk/xsk.h"

static const char ixb_why_rx_all[] = {
	"with rx-all, the MTU does not fit a zero-copy socket's chunks: turn rx-all off, or use larger chunks"
};

static const char ixb_why_chunks[] = {
	"the MTU does not fit a zero-copy socket's chunks: lower the MTU, or use larger chunks or less headroom"
};

static const char ixb_why_vfs[] = {
	"with VFs, this adapter uses only the whole KB of a zero-copy socket's chunks, and the MTU does not fit those: use larger chunks"
};

static const char ixb_why_odd[] = {
	"this adapter receives only at even addresses: give the zero-copy socket an even headroom"
};

static const char ixb_why_stock_sg[] = {
	"the stock data path has no multi-buffer zero-copy sockets: close the socket first"
};

/* What a frame of the full MTU needs of a socket's chunks. */
static u32 ixb_xsk_frame_size(const struct ixb_port *port,
			      const struct ixb_config *cfg)
{
	return cfg->mtu + IXB_FRAME_OVERHEAD + ixb_stamp_room(port);
}

/* How much of one of @xsk's chunks the hardware can be kept to.
 *
 * It takes a buffer size in whole KB only (8.2.2.9.5), so a chunk's odd bytes
 * can be used only under a limit on the frame's length. Later adapters have one
 * for each queue (7.1.4); the 82599 has only the port's, which is never below a
 * standard frame (8.2.2.16.6). A VF can raise that, and its frames are not
 * known to pass it (7.8.3.4). rx-all lifts the port's (7.1.5.1), and the
 * datasheet does not say outright that the queue's then holds. A frame of
 * several chunks fills all but its last, so no limit helps there.
 */
static u32 ixb_xsk_rx_size(const struct ixb_port *port,
			   const struct ixb_config *cfg,
			   struct xsk_buff_pool *xsk)
{
	u32 limit = max_t(u32, cfg->mtu, ETH_DATA_LEN) + IXGBE_PKT_HDR_PAD;
	u32 room = xsk_pool_get_rx_frame_size(xsk);

	if (!(cfg->features & NETIF_F_RXALL) &&
	    ixb_xsk_frame_size(port, cfg) <= room &&
	    (ixb_has_rlpml(port) || (limit <= room && !cfg->fcoe && !cfg->vfs)))
		return room;

	return ALIGN_DOWN(room, SZ_1K);
}

/* Returns why @xsk, which may be NULL, does not go with @cfg; or NULL. */
const char *ixb_xsk_conflict(const struct ixb_port *port,
			     const struct ixb_config *cfg,
			     struct xsk_buff_pool *xsk)
{
	u32 segs;

	if (!xsk)
		return NULL;

	/* The X550 has no bit 0 in a buffer's address (7.1.4, 7.1.5.2.1). */
	if (port->adapter->hw.mac.type >= ixgbe_mac_X550 &&
	    xsk_pool_get_headroom(xsk) % 2)
		return ixb_why_odd;

	segs = ixb_xsk_max_segs(xsk);
	if (!cfg->page_pool)
		return segs > 1 ? ixb_why_stock_sg : NULL;
	if (ixb_xsk_frame_size(port, cfg) <=
	    segs * ixb_xsk_rx_size(port, cfg, xsk))
		return NULL;

	if (cfg->features & NETIF_F_RXALL)
		return ixb_why_rx_all;
	if (cfg->vfs && !ixb_has_rlpml(port))
		return ixb_why_vfs;

	return ixb_why_chunks;
}

/* Programs a queue that is about to be enabled for @xsk. Returns RXDCTL. */
u32 ixb_xsk_configure(struct ixb_rxq *rxq, const struct ixb_config *cfg,
		      struct xsk_buff_pool *xsk, u32 rxdctl)
{
	u32 frame = ixb_xsk_frame_size(rxq->port, cfg);
	u32 size = ixb_xsk_rx_size(rxq->port, cfg, xsk);
	bool unlimited = (cfg->features & NETIF_F_RXALL) ||
			 (cfg->vfs && !ixb_has_rlpml(rxq->port));

	rxq->buf_len = size;
	rxq->xsk_descs = frame > size || unlimited ? IXB_XSK_SEGS : 1;
	rxq->wait.chunks = 0;
	rxq->wait.last_frame = get_jiffies_64();

	ixb_rx_set_buf_len(rxq->ring, size);
	if (!ixb_has_rlpml(rxq->port))
		return rxdctl;

	rxdctl &= ~(IXGBE_RXDCTL_RLPMLMASK | IXGBE_RXDCTL_RLPML_EN);
	if (frame > size)
		return rxdctl;

	/* The limit counts just what is stored, timestamp and all (7.1.4). */
	return rxdctl | IXGBE_RXDCTL_RLPML_EN | size;
}
