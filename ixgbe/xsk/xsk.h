/* SPDX-License-Identifier: GPL-2.0 */
/* A queue that has a zero-copy AF_XDP socket. */
#ifndef _IXB_XSK_H_
#define _IXB_XSK_H_

#include <linux/filter.h>

#include "rx/rxq.h"

static inline u32 ixb_xsk_max_segs(const struct xsk_buff_pool *xsk)
{
	return compat_xsk_has_frags(xsk) ? IXB_XSK_SEGS : 1;
}

/* A detach clears the program before it restarts the queue. */
static __always_inline u32 ixb_xsk_act(struct bpf_prog *prog,
				       struct xdp_buff *xdp)
{
	return prog ? bpf_prog_run_xdp(prog, xdp) : XDP_PASS;
}

/* Does any socket of @xsk have a Tx ring? */
static inline bool ixb_xsk_can_send(const struct xsk_buff_pool *xsk)
{
	return !list_empty(&xsk->xsk_tx_list);
}

/* limits.c */
const char *ixb_xsk_conflict(const struct ixb_port *port,
			     const struct ixb_config *cfg,
			     struct xsk_buff_pool *xsk);
u32 ixb_xsk_configure(struct ixb_rxq *rxq, const struct ixb_config *cfg,
		      struct xsk_buff_pool *xsk, u32 rxdctl);

/* copy.c */
void ixb_xsk_copy_and_run(struct ixb_rxq *rxq, struct bpf_prog *prog, u32 len,
			  u32 *descs);

/* refill.c */
void ixb_xsk_init(struct ixb_rxq *rxq);
bool ixb_xsk_wait_for_room(struct ixb_rxq *rxq);
bool ixb_xsk_keep_polling(struct ixb_rxq *rxq, u32 frames);
bool ixb_xsk_refill(struct ixb_rxq *rxq);
void ixb_xsk_release(struct ixb_rxq *rxq, u32 descs);

/* rx.c */
int ixb_xsk_rx_poll(struct ixb_rxq *rxq, int budget);

/* tx.c */
bool ixb_txq_send_xsk(struct ixb_txq *txq);
void ixb_xsk_offer_csum(struct net_device *netdev, bool on);

#endif
