/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_PAGE_POOL_H_
#define _BULK_COMPAT_PAGE_POOL_H_

#include <linux/netdevice.h>
#ifdef HAVE_PAGE_POOL_HELPERS
#include <net/page_pool/helpers.h>
#else
#include <net/page_pool.h>
#endif

#ifdef HAVE_NETMEM_DESC
#define compat_pp_desc(page)	__pp_page_to_nmdesc(page)
#else
#define compat_pp_desc(page)	(page)
#endif

static inline struct page_pool *compat_page_pool(struct page *page)
{
	return compat_pp_desc(page)->pp;
}

/* Newer kernels count the fragments of every pool. */
#ifndef PP_FLAG_PAGE_FRAG
#define PP_FLAG_PAGE_FRAG	0
#endif

/* Whether destroying a pool unmaps the pages that have not come back. */
#ifdef HAVE_PAGE_POOL_DMA_MAPPED
#define COMPAT_POOL_UNMAPS_ALL	1
#else
#define COMPAT_POOL_UNMAPS_ALL	0
#endif

/* No kernel has calls for the next three. The caller may allocate from @pp. */

/* The pages that @pp has allocated and not freed, wherever they are. */
static inline u32 compat_page_pool_pages(const struct page_pool *pp)
{
	return pp->pages_state_hold_cnt -
	       atomic_read(&pp->pages_state_release_cnt);
}

/* About how many of those it has ready. */
static inline u32 compat_page_pool_idle(struct page_pool *pp)
{
	struct ptr_ring *ring = &pp->ring;
	int n = 0;

	if (!__ptr_ring_empty(ring)) {
		/* A stale value only makes the estimate low. */
		n = data_race(ring->producer) - ring->consumer_head;
		if (n <= 0)
			n += ring->size;
	}
	return pp->alloc.count + n;
}

/* Takes one that is ready, or returns NULL. page_pool_alloc_pages() alone would
 * answer a page of another node with a batch of new ones.
 */
static inline struct page *compat_page_pool_take_idle(struct page_pool *pp)
{
	return pp->alloc.count ? page_pool_dev_alloc_pages(pp) :
				 __ptr_ring_consume(&pp->ring);
}

static inline void compat_page_pool_link(struct page_pool_params *params,
					 struct napi_struct *napi)
{
#ifdef HAVE_PAGE_POOL_NAPI
	params->napi = napi;
#endif
#ifdef HAVE_PAGE_POOL_NETDEV
	params->netdev = napi->dev;
#endif
}

/* The kernel's own call, where there is one, wants the NAPI disabled. */
static inline void compat_page_pool_unlink(struct page_pool *pp)
{
#ifdef HAVE_PAGE_POOL_NAPI
	WRITE_ONCE(pp->p.napi, NULL);
#endif
}

/* What compat_page_pool_put_bulk() takes for each page. */
#ifdef HAVE_PUT_NETMEM_BULK
#define compat_page_ref_t	netmem_ref
#define compat_page_ref(va)	virt_to_netmem(va)
#else
#define compat_page_ref_t	typeof(void *)
#define compat_page_ref(va)	(va)
#endif

static inline void compat_page_pool_put_bulk(struct page_pool *pp,
					     compat_page_ref_t *refs, u32 n)
{
#ifdef HAVE_PUT_NETMEM_BULK
	page_pool_put_netmem_bulk(refs, n);
#else
	page_pool_put_page_bulk(pp, refs, n);
#endif
}

#endif
