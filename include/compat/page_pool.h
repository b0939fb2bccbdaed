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

/* Whether a pool of whole pages can hand out fragments as well. */
#if defined(HAVE_NETMEM_DESC) || defined(HAVE_PAGE_PP_REF_COUNT)
#define COMPAT_POOL_FRAGS	1
#else
#define COMPAT_POOL_FRAGS	0
#endif

static inline long compat_page_pool_refs(struct page *page)
{
#if COMPAT_POOL_FRAGS
	return atomic_long_read(&compat_pp_desc(page)->pp_ref_count);
#else
	return 1;
#endif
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
