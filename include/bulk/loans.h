/* SPDX-License-Identifier: GPL-2.0 */
/* Buffers that an Rx queue has lent to the kernel, and means to use again.
 *
 * The borrower gets an ordinary page reference, and drops it as it would any
 * other. Whoever frees a lent frame, on whatever CPU, therefore never touches a
 * page_pool or a mapping. The queue keeps one reference to the page, so a
 * buffer is back when the count is 1. If both halves of a page are lent, each
 * waits for the other.
 *
 * All calls come from the queue's NAPI, or while that is disabled.
 */
#ifndef _BULK_LOANS_H_
#define _BULK_LOANS_H_

#include <linux/mm.h>

#include <bulk/cache.h>

/* Loans to look at for each buffer, before a new one is the cheaper way. Those
 * that are still out go to the end, so that one slow reader does not hold up
 * what all others return.
 */
#define BULK_LOANS_SEARCH	4
/* How often a half of page_pool's may be found still out. */
#define BULK_LOAN_MISSES	7

/**
 * struct bulk_loans - a FIFO of lent buffers
 * @bufs: the entries
 * @head: next entry to fill, free-running
 * @tail: oldest entry, free-running
 * @mask: entries in @bufs, less 1
 * @expiring: how many of the oldest the present trim has yet to look at
 */
struct bulk_loans {
	struct bulk_buf *bufs;
	u32 head;
	u32 tail;
	u32 mask;
	u32 expiring;
};

static inline u32 bulk_loans_count(const struct bulk_loans *loans)
{
	return loans->head - loans->tail;
}

/* The FIFO is not full. */
static inline void bulk_loans_push(struct bulk_loans *loans,
				   struct bulk_buf buf)
{
	loans->bufs[loans->head++ & loans->mask] = buf;
}

/* The FIFO is not empty. */
static inline struct bulk_buf bulk_loans_pop(struct bulk_loans *loans)
{
	return loans->bufs[loans->tail++ & loans->mask];
}

static inline bool bulk_loan_is_back(const struct bulk_buf *buf)
{
	return page_ref_count(virt_to_page(buf->va)) == 1;
}

/* A buffer's two addresses have the same low bits. So a loan can count how
 * often it was found still out, by adding that to its DMA address.
 */
static inline u32 bulk_loan_misses(const struct bulk_buf *loan)
{
	return (loan->dma - (unsigned long)loan->va) & BULK_LOAN_MISSES;
}

/* Counts that @loan is still out. Returns false if it is not worth the wait. */
static inline bool bulk_loan_missed(struct bulk_buf *loan)
{
	if (bulk_loan_misses(loan) == BULK_LOAN_MISSES)
		return false;

	loan->dma++;
	return true;
}

static inline struct bulk_buf bulk_loan_buf(struct bulk_buf loan)
{
	loan.dma -= bulk_loan_misses(&loan);
	return loan;
}

#endif
