// SPDX-License-Identifier: GPL-2.0
/* Reports redirects in bulk to the tracepoints that the core would have fired.
 * None of them is exported, so they are found by name.
 */
#include <linux/bpf_trace.h>

#include "rx/forward.h"

#if defined(CONFIG_TRACEPOINTS) && defined(CONFIG_BPF_SYSCALL)

enum { IXB_TP_REDIRECT, IXB_TP_REDIRECT_ERR, IXB_TP_XMIT, IXB_TPS };

static const char *const ixb_tp_names[IXB_TPS] = {
	[IXB_TP_REDIRECT]	= "xdp_redirect",
	[IXB_TP_REDIRECT_ERR]	= "xdp_redirect_err",
	[IXB_TP_XMIT]		= "xdp_devmap_xmit",
};

static struct tracepoint *ixb_tps[IXB_TPS];

static void ixb_trace_note(struct tracepoint *tp, void *unused)
{
	int i = match_string(ixb_tp_names, IXB_TPS, tp->name);

	if (i >= 0)
		WRITE_ONCE(ixb_tps[i], tp);
}

void ixb_trace_init(void)
{
	for_each_kernel_tracepoint(ixb_trace_note, NULL);
}

/* Unless this holds, only the core can report a redirect. */
bool ixb_trace_works(void)
{
	return ixb_tps[IXB_TP_REDIRECT] && ixb_tps[IXB_TP_XMIT];
}

/* Is each redirect to be reported? */
bool ixb_trace_redirects(void)
{
	return compat_trace_is_on(ixb_tps[IXB_TP_REDIRECT]);
}

/* @target is the devmap's entry, or the device that bpf_redirect() named. */
void ixb_trace_redirect(const struct net_device *from,
			const struct bpf_prog *prog,
			const struct bpf_redirect_info *ri, const void *target,
			int err)
{
	struct tracepoint *tp;

	/* The two have the same arguments. */
	tp = ixb_tps[err ? IXB_TP_REDIRECT_ERR : IXB_TP_REDIRECT];
	if (tp && compat_trace_is_on(tp))
		compat_trace_fire(tp, xdp_redirect, from, prog, target, err,
				  ri->map_type, ri->map_id, ri->tgt_index);
}

/* The core has one queue for a bond, and reports each bulk of that size. */
static void ixb_trace_target(const struct net_device *from,
			     struct ixb_egress *first,
			     const struct ixb_egress *end)
{
	const struct net_device *to = first->dev;
	u32 offered = 0, sent = 0;
	int err = 0;

	for (; first != end; first++) {
		if (first->dev != to)
			continue;

		offered += first->offered;
		sent += first->sent;
		err = err ?: first->err;
		first->offered = 0;
	}

	while (offered) {
		u32 bulk = min_t(u32, offered, DEV_MAP_BULK_SIZE);
		u32 its = min(sent, bulk);

		compat_trace_fire(ixb_tps[IXB_TP_XMIT], xdp_devmap_xmit, from,
				  to, its, bulk - its, its ? 0 : err);
		offered -= bulk;
		sent -= its;
	}
}

/* For batches that have been sent. It may clear &ixb_egress.offered. */
void ixb_trace_batches(const struct net_device *from, struct ixb_egress *egress,
		       const struct ixb_egress *end)
{
	if (likely(!compat_trace_is_on(ixb_tps[IXB_TP_XMIT])))
		return;

	for (; egress != end; egress++)
		if (egress->offered)
			ixb_trace_target(from, egress, end);
}

#else

void ixb_trace_init(void)
{
}

bool ixb_trace_works(void)
{
	return true;
}

bool ixb_trace_redirects(void)
{
	return false;
}

void ixb_trace_redirect(const struct net_device *from,
			const struct bpf_prog *prog,
			const struct bpf_redirect_info *ri, const void *target,
			int err)
{
}

void ixb_trace_batches(const struct net_device *from, struct ixb_egress *egress,
		       const struct ixb_egress *end)
{
}

#endif
