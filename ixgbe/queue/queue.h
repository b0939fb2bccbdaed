/* SPDX-License-Identifier: GPL-2.0 */
/* A queue's life, and the steps of a change that keeps its link and frames.
 *
 * All of it runs under RTNL. Where the hardware does not let go of a queue, a
 * step calls ixb_reset_begin(). Later steps then only exchange memory.
 */
#ifndef _IXB_QUEUE_H_
#define _IXB_QUEUE_H_

#include "xsk/xsk.h"

/* No more frames fit the 82599's packet buffer, as the stock driver has it. */
#define IXB_FIFO_FRAMES		(SZ_512K / (ETH_ZLEN + ETH_FCS_LEN))

/* For a write that is under way when an Rx queue stops (4.6.7.1.1). */
#define IXB_RX_SETTLE_US	100

/**
 * struct ixb_spares - spares for rings of one kind
 * @ring: the spares, by the ring's index; or NULL
 * @made: a bit for each that has memory
 */
struct ixb_spares {
	struct ixgbe_ring *ring;
	unsigned long made;
};

/* napi.c */
bool ixb_rx_lags(const struct ixb_rxq *rxq);

/* rx.c */
bool ixb_rx_is_stale(struct ixgbe_ring *ring);

/* spare.c */
void ixb_ring_init(struct ixgbe_ring *ring, struct ixgbe_q_vector *vector,
		   u32 index, u32 count);
void ixb_ring_exchange(struct ixgbe_ring *ring, struct ixgbe_ring *spare);
int ixb_rx_alloc(struct ixgbe_ring *ring);
int ixb_spares_make(struct ixb_spares *spares, struct ixgbe_ring **rings,
		    unsigned long which, u32 count,
		    int (*alloc)(struct ixgbe_ring *));
void ixb_spares_free(struct ixb_spares *spares,
		     void (*free)(struct ixgbe_ring *));

/* stats.c */
void ixb_stats_save(struct ixb_port *port);
void ixb_stats_save_channel(struct ixb_port *port, u32 i);
void ixb_stats_restore(struct ixb_port *port);
void ixb_stats_adopt_rx(struct ixgbe_ring *ring, struct ixgbe_ring *from);

/* rx_stop.c */
void ixb_rx_drain(struct ixgbe_ring *ring);
bool ixb_rx_disable(struct ixgbe_ring *ring);
void ixb_rx_enable(struct ixgbe_ring *ring);
void ixb_rx_restart(struct ixgbe_ring *ring);

/* rx_swap.c */
int ixb_stand_in_create(struct ixb_port *port);
void ixb_stand_in_destroy(struct ixb_port *port);
void ixb_rx_swap(struct ixb_port *port, struct ixb_spares *spares);

/* tx_swap.c */
void ixb_skb_disable(struct ixgbe_ring *ring);
void ixb_skb_enable(struct ixgbe_ring *ring, struct ixgbe_ring *spare);
void ixb_xdp_swap(struct ixgbe_ring *ring, struct ixgbe_ring *spare);

#endif
