/* SPDX-License-Identifier: GPL-2.0 */
/* Leaves the machine short of memory. For the VM only. */
#ifndef SELFTESTS_FRAGMENT_H
#define SELFTESTS_FRAGMENT_H

#include "ktap.h"

/* Both last until the case ends, or until undo_now() of what they return. */

/* Take memory, the caches' too, until the kernel begins to reclaim some. */
void *fill_memory(void);
/* Leave most memory free, but no 2 MB in one piece. Takes the ports down. */
void *fragment_memory(void);

#endif
