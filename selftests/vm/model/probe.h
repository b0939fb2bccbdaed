/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the model tells a TCG plugin. With "-device ixgbe-ctl,probe=FILE" it
 * looks these functions up in FILE, the same file that "-plugin" loaded. The
 * plugin must export all three. They run under QEMU's big lock.
 */
#ifndef MODEL_PROBE_H
#define MODEL_PROBE_H

#include <stdbool.h>

#include "ctl.h"

/* The measured window opens (@result is NULL) or closes. */
void model_probe_window(const struct model_window *result);

/* Inside the window: a port read or wrote guest-physical memory. */
void model_probe_dma(__u64 addr, __u32 len, bool write);

/* Inside the window: the guest wrote the tail of an Rx or a Tx ring. */
void model_probe_tail(__u32 port, __u32 queue, bool tx);

#endif
