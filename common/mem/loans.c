// SPDX-License-Identifier: GPL-2.0
/* Lent pages that are slow to come back. */
#include <linux/slab.h>

#include <bulk/loans.h>

/* Pages to look at before a new one is the cheaper way. */
#define BULK_LOANS_SEARCH	8

/**
 * bulk_loans_create - set up an empty FIFO
 * @loans: zeroed
 * @pp: the page_pool that the pages belong to, or NULL for unmapped pages
 * @size: the most pages to wait for
 *
 * Return: 0 or -ENOMEM.
 */
int bulk_loans_create(struct bulk_loans *loans, struct page_pool *pp, u32 size)
{
	size = rounddown_pow_of_two(size);
	loans->mask = size - 1;
	loans->pp = pp;
	loans->pages = kvcalloc(size, sizeof(*loans->pages), GFP_KERNEL);

	return loans->pages ? 0 : -ENOMEM;
}

/**
 * bulk_loans_destroy - undo bulk_loans_create()
 * @loans: empty
 */
void bulk_loans_destroy(struct bulk_loans *loans)
{
	WARN_ON_ONCE(bulk_loans_count(loans));
	kvfree(loans->pages);
}

/**
 * bulk_loans_give_up - stop waiting for the oldest page
 * @loans: not empty
 *
 * page_pool keeps the page if it is back. Otherwise it unmaps the page and
 * leaves it to the borrower, who then frees it to the page allocator.
 */
void bulk_loans_give_up(struct bulk_loans *loans)
{
	struct page *page = loans->pages[loans->tail++ & loans->mask];

	if (loans->pp && !bulk_loan_is_void(loans, page))
		page_pool_put_full_page(loans->pp, page, false);
	else
		put_page(page);
}

/**
 * bulk_loans_expire - give up the pages that &bulk_loans.expiring counts
 * @loans: the FIFO
 * @budget: the most pages to give up now
 *
 * Return: what is left of @budget. Unless that is 0, the work is done.
 */
u32 bulk_loans_expire(struct bulk_loans *loans, u32 budget)
{
	loans->expiring = min(loans->expiring, bulk_loans_count(loans));
	for (; budget && loans->expiring; budget--, loans->expiring--)
		bulk_loans_give_up(loans);

	return budget;
}

/**
 * bulk_loans_search - look past an oldest page that is still out
 * @loans: the FIFO
 *
 * Pages that are still out go to the back, so that one slow reader does not
 * keep the queue from reusing what all others have returned.
 *
 * Return: a page that has come back, or NULL.
 */
struct page *bulk_loans_search(struct bulk_loans *loans)
{
	u32 n = min_t(u32, bulk_loans_count(loans), BULK_LOANS_SEARCH);

	for (; n; n--) {
		struct page *page = loans->pages[loans->tail & loans->mask];
		bool back = bulk_page_is_reusable(page);

		if (unlikely(page_is_pfmemalloc(page) ||
			     bulk_loan_is_void(loans, page))) {
			bulk_loans_give_up(loans);
			continue;
		}

		loans->tail++;
		if (back)
			return page;

		bulk_loans_add(loans, page);
	}
	return NULL;
}
