/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_DEVMAP_H_
#define _BULK_COMPAT_DEVMAP_H_

#include <linux/filter.h>
#include <linux/uaccess.h>

/* struct bpf_dtab_netdev, if the build found it in the kernel's source */
#include <devmap_entry.h>

/* A devmap's entry starts with its device. The kernel's own tracepoints rely on
 * that, through a type of their own.
 */
static inline struct net_device *compat_devmap_dev(const void *entry)
{
	return *(struct net_device * const *)entry;
}

#ifdef HAVE_DEVMAP_ENTRY

/* Sets *@prog to the egress program of the entry with @key, or to NULL. Returns
 * false if that cannot be proved.
 *
 * The source may not be quite that of the running kernel, and a wrong answer
 * bypasses a filter or runs garbage. So the members around the program must
 * hold what they are known to, and the program must have the ID beside it.
 */
static inline bool compat_devmap_prog(const void *value, u32 key,
				      struct bpf_prog **prog)
{
	const struct bpf_dtab_netdev *entry = value;
	struct bpf_prog_aux *aux;
	u32 id;

	if (entry->idx != key || entry->val.ifindex != entry->dev->ifindex)
		return false;

	*prog = entry->xdp_prog;
	if (!*prog)
		return !entry->val.bpf_prog.id;

	return !copy_from_kernel_nofault(&aux, &(*prog)->aux, sizeof(aux)) &&
	       !copy_from_kernel_nofault(&id, &aux->id, sizeof(id)) &&
	       id && id == entry->val.bpf_prog.id;
}

/* Returns the entry that has @val, a result of map_lookup_elem(), and is for
 * @dev; or NULL if no such entry lies where the source says.
 */
static inline const void *compat_devmap_entry(const struct bpf_devmap_val *val,
					      const struct net_device *dev)
{
	const void *entry = container_of(val, struct bpf_dtab_netdev, val);
	struct net_device *its;

	if (copy_from_kernel_nofault(&its, entry, sizeof(entry)))
		return NULL;

	return its == dev ? entry : NULL;
}

#else

static inline bool compat_devmap_prog(const void *value, u32 key,
				      struct bpf_prog **prog)
{
	return false;
}

static inline const void *compat_devmap_entry(const struct bpf_devmap_val *val,
					      const struct net_device *dev)
{
	return NULL;
}

#endif

#endif
