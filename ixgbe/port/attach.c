// SPDX-License-Identifier: GPL-2.0
/* Attaches, replaces and detaches the XDP program.
 *
 * The Rx buffers do not depend on the program and the XDP Tx rings are there
 * already, so this is a pointer swap.
 */
#include <linux/bpf.h>

#include "port/control.h"

static void ixb_publish_prog(struct ixb_port *port, struct bpf_prog *prog,
			     bool had_prog)
{
	struct ixgbe_adapter *adapter = port->adapter;
	unsigned long rings = 0;
	int i;

	for (i = 0; i < adapter->num_rx_queues; i++)
		WRITE_ONCE(adapter->rx_ring[i]->xdp_prog, prog);

	if (!port->up || !!prog == had_prog)
		return;

	/* A queue receives into a socket's memory only while a program can
	 * redirect to it. Otherwise each frame would be copied for the stack.
	 */
	for (i = 0; i < adapter->num_rx_queues; i++)
		if (port->xsk[i])
			rings |= BIT(i);
	ixb_switch_sockets(port, rings);
	ixb_fit_xdp_rings(port);
}

static int ixb_set_prog(struct ixb_port *port, struct bpf_prog *prog,
			struct netlink_ext_ack *extack)
{
	struct ixgbe_adapter *adapter = port->adapter;
	struct ixb_config cfg = ixb_config_now(port);
	struct bpf_prog *old = adapter->xdp_prog;
	int err;

	cfg.prog = prog;
	err = prog ? ixb_config_check(port, &cfg, extack) : 0;
	if (err)
		return err;

	WRITE_ONCE(adapter->xdp_prog, prog);

	if (ixb_wants_xdp_rings(adapter) == !!adapter->num_xdp_queues) {
		ixb_publish_prog(port, prog, old);
	} else {
		/* A restart that fails leaves the port down, with no ring that
		 * knows of either program. A detach has then still succeeded.
		 */
		err = ixb_rebuild(port);
		if (err && prog) {
			WRITE_ONCE(adapter->xdp_prog, old);
			ixb_rebuild(port);
			NL_SET_ERR_MSG_MOD(extack,
					   "the port did not restart with XDP rings, and is down");
			return err;
		}
		ixb_publish_prog(port, prog, prog);
	}

	/* It is freed after a grace period, so a poll may still run it. */
	if (old)
		bpf_prog_put(old);

	return 0;
}

int ixb_bpf(struct ixgbe_adapter *adapter, struct netdev_bpf *bpf)
{
	struct ixb_port *port = adapter->bulk;

	switch (bpf->command) {
	case XDP_SETUP_PROG:
		return ixb_set_prog(port, bpf->prog, bpf->extack);
	case XDP_SETUP_XSK_POOL:
		return ixb_xsk_setup(port, bpf->xsk.pool, bpf->xsk.queue_id);
	default:
		return -EINVAL;
	}
}
