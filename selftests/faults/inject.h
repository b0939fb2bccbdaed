/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the driver's allocations and DMA mappings fail. These skip the case on
 * a kernel without fault injection, and leave nothing armed when it ends.
 */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include "lib/ktap.h"

enum fault {
	FAULT_SLAB	= BIT(0),
	FAULT_PAGE	= BIT(1),
	FAULT_POOL	= BIT(2),	/* page_pool_alloc_pages() */
	FAULT_DMA_MAP	= BIT(3),
	FAULT_DMA_SG	= BIT(4),
	FAULT_DMA_ALLOC	= BIT(5),
};

/* Choose what may fail, for the rest of the case. Nothing fails yet. */
void inject_select(unsigned int faults);

/* Fail so many of every hundred calls, in any context. */
void inject_percent(unsigned int percent);
/* How many have failed since inject_select() */
long inject_count(void);

/* Fail the @nth call that this thread makes from now on. */
void inject_nth(unsigned int nth);
/* Disarm that, and return whether the call came. */
bool inject_nth_end(void);

/* Load a module; @parameter may be NULL. */
void module_load(const char *module, const char *parameter);

#endif
