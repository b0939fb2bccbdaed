// SPDX-License-Identifier: GPL-2.0
/* Redirects between this driver's ports in bulk, past the kernel's core.
 *
 * A frame comes here only if the core would do nothing but queue it for the
 * port. Whatever could fail, filter or trace it is left to the core.
 */
#include <linux/tracepoint.h>

#include "rx/redirect.h"

/* What reports a redirect that succeeds. Neither is exported. */
static const char *const ixb_tracepoint_names[] = {
	"xdp_redirect", "xdp_devmap_xmit",
};

static struct tracepoint *ixb_tracepoints[ARRAY_SIZE(ixb_tracepoint_names)];

static void ixb_note_tracepoint(struct tracepoint *tp, void *unused)
{
	int i = match_string(ixb_tracepoint_names,
			     ARRAY_SIZE(ixb_tracepoint_names), tp->name);

	if (i >= 0)
		WRITE_ONCE(ixb_tracepoints[i], tp);
}

void ixb_egress_init(void)
{
	if (IS_ENABLED(CONFIG_TRACEPOINTS))
		for_each_kernel_tracepoint(ixb_note_tracepoint, NULL);
}

static bool ixb_redirects_may_be_traced(void)
{
	int i;

	for (i = 0; i < ARRAY_SIZE(ixb_tracepoints); i++) {
		const struct tracepoint *tp = READ_ONCE(ixb_tracepoints[i]);

		if (!tp || rcu_access_pointer(tp->funcs))
			return IS_ENABLED(CONFIG_TRACEPOINTS);
	}
	return false;
}

/* Returns the batch for @netdev, the port that @ri names, or NULL if the frame
 * has to go through the core.
 */
struct ixb_egress *ixb_egress_open(struct ixb_rxq *rxq,
				   struct net_device *netdev,
				   const struct bpf_redirect_info *ri)
{
	struct ixb_port *port = ixb_port(netdev);
	struct ixb_egress *egress = rxq->egress;

	if (ri->map_type != BPF_MAP_TYPE_UNSPEC && !compat_devmap_is_plain(ri))
		return NULL;

	while (egress != rxq->egress_end && egress->port != port)
		egress++;

	if (egress == rxq->egress_end) {
		if (egress == rxq->egress + IXB_EGRESS_PORTS ||
		    !(READ_ONCE(rxq->port->flags) & IXB_F_REDIRECT_BULK) ||
		    !(bulk_dev_flags(&port->bdev) & BULK_F_TX_BULK) ||
		    !(netdev->flags & IFF_UP) || !ixb_txq_of_cpu(port) ||
		    ixb_redirects_may_be_traced())
			return NULL;

		rxq->egress_end++;
		egress->port = port;
		egress->batch.next = egress->batch.page;
		/* The core's limit, from xdp_ok_fwd_dev(). */
		egress->len_range = READ_ONCE(netdev->mtu) + VLAN_HLEN +
				    netdev->hard_header_len - IXB_TX_MIN_LEN;
	}

	egress->key = ixb_redirect_key(ri);
	return egress;
}

/* Sends and closes all batches. As with the core, a frame counts as redirected
 * here even if its port then refuses it.
 */
void ixb_egress_submit(struct ixb_rxq *rxq)
{
	struct ixb_egress *egress;

	for (egress = rxq->egress; egress != rxq->egress_end; egress++) {
		u32 n = ixb_batch_count(&egress->batch);

		if (likely(n))
			ixb_batch_send(rxq, &egress->batch, egress->port, true);
		u64_stats_add(&rxq->stats[IXB_RX_XDP_REDIRECT], n);
		u64_stats_add(&rxq->stats[IXB_RX_REDIRECT_BULK], n);
	}
	rxq->egress_end = rxq->egress;
}
