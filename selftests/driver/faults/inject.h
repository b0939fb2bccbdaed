/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Makes the driver's allocations and DMA mappings fail. These skip the case on
 * a kernel without fault injection, and leave nothing armed when it ends.
 */
#ifndef FAULTS_INJECT_H
#define FAULTS_INJECT_H

#include "lib/ktap.h"

/* A case selects either functions or one allocator. */
enum fault {
	/* In the order of the table in debug/fail_calls/ */
	FAULT_POOL	= BIT(0),	/* page_pool_alloc_pages() */
	FAULT_DMA_MAP	= BIT(1),
	FAULT_DMA_SG	= BIT(2),
	FAULT_DMA_ALLOC	= BIT(3),
	FAULT_FUNCTIONS	= BIT(4) - 1,

	FAULT_SLAB	= BIT(4),
	FAULT_PAGE	= BIT(5),
	FAULT_ARENA	= BIT(6),	/* only 2 MB of pages or more */
};

/* Choose what may fail, for the rest of the case. Nothing fails yet. */
void inject_select(unsigned int faults);

/* Fail so many of every hundred calls, in any context. */
void inject_percent(unsigned int percent);
/* How many have failed since inject_select() */
long inject_count(void);

/* Fail the @nth call: this thread's of an allocator, anyone's of a function. */
void inject_nth(unsigned int nth);
/* Disarm that, and return whether the call came. */
bool inject_nth_end(void);

/* Load a module until the case ends, or until undo_now() of its name. */
void module_load(const char *module, const char *parameter);

#endif
