/* SPDX-License-Identifier: GPL-2.0 */
/* Differences between kernels, force-included into each of our sources.
 *
 * HAVE_<NAME> is defined when probes/<name>.c compiles against the target's
 * headers. Stable kernels carry backports, so version numbers prove nothing.
 */
#ifndef _BULK_COMPAT_H_
#define _BULK_COMPAT_H_

#include "compat/devmap.h"
#include "compat/dma.h"
#include "compat/netdev.h"
#include "compat/page_pool.h"
#include "compat/trace.h"
#include "compat/xdp.h"
#include "compat/xsk.h"

#endif
