// SPDX-License-Identifier: GPL-2.0
/* A zero-copy AF_XDP socket, and the application that empties it. */
#include <linux/if_xdp.h>
#include <net/sock.h>

#include "glue.h"

/* Each ring has room for all chunks, so none can overflow. */
#define CHUNKS	2048

struct ring {
	u32 *producer, *consumer;
	void *entries;
};

static struct ring rx, tx, fill, done;
static struct socket socket;

struct sock *standin_sk_alloc(struct net *net, int family, gfp_t gfp,
			      struct proto *proto)
{
	struct sock *sk = glue_alloc(proto->obj_size);

	net->core.prot_inuse = alloc_percpu(struct prot_inuse);
	sk->sk_family = family;
	sk->sk_prot = proto;
	sock_net_set(sk, net);
	return sk;
}

struct socket *standin_sockfd_lookup(void)
{
	return &socket;
}

/* The application's addresses are the kernel's. */
long standin_pin_user_pages(unsigned long start, unsigned long n,
			    unsigned int flags, struct page **pages)
{
	unsigned long i;

	for (i = 0; i < n; i++)
		pages[i] = virt_to_page(start) + i;
	return n;
}

void *standin_vmap(struct page **pages)
{
	return page_address(pages[0]);
}

int standin_remap_vmalloc_range(struct vm_area_struct *vma, void *address)
{
	vma->vm_private_data = address;
	return 0;
}

static void set_option(int name, void *value, size_t size)
{
	glue_must(socket.ops->setsockopt(&socket, SOL_XDP, name,
					 KERNEL_SOCKPTR(value), size),
		  "setsockopt");
}

static struct ring make_ring(int option, u64 offset,
			     const struct xdp_ring_offset *layout)
{
	struct vm_area_struct vma = { .vm_pgoff = offset >> PAGE_SHIFT };
	int entries = CHUNKS;

	set_option(option, &entries, sizeof(entries));
	glue_must(socket.ops->mmap(NULL, &socket, &vma), "mmap");
	return (struct ring){
		.producer = vma.vm_private_data + layout->producer,
		.consumer = vma.vm_private_data + layout->consumer,
		.entries = vma.vm_private_data + layout->desc,
	};
}

void glue_socket_bind(struct net_device *netdev)
{
	struct xdp_umem_reg umem = {
		.addr = (unsigned long)glue_alloc(CHUNKS * PAGE_SIZE),
		.len = CHUNKS * PAGE_SIZE,
		.chunk_size = PAGE_SIZE,
	};
	struct sockaddr_xdp address = {
		.sxdp_family = AF_XDP,
		.sxdp_flags = XDP_ZEROCOPY | XDP_USE_NEED_WAKEUP,
		.sxdp_ifindex = netdev->ifindex,
	};
	struct xdp_mmap_offsets at;
	int i, size = sizeof(at);

	current->mm = &init_mm;
	socket.type = SOCK_RAW;
	init_waitqueue_head(&socket.wq.wait);
	glue_must(xsk_create(&init_net, &socket, 0, 1), "socket");
	set_option(XDP_UMEM_REG, &umem, sizeof(umem));
	glue_must(socket.ops->getsockopt(&socket, SOL_XDP, XDP_MMAP_OFFSETS,
					 (char __user *)&at,
					 (int __user *)&size),
		  "getsockopt");

	rx = make_ring(XDP_RX_RING, XDP_PGOFF_RX_RING, &at.rx);
	tx = make_ring(XDP_TX_RING, XDP_PGOFF_TX_RING, &at.tx);
	fill = make_ring(XDP_UMEM_FILL_RING, XDP_UMEM_PGOFF_FILL_RING, &at.fr);
	done = make_ring(XDP_UMEM_COMPLETION_RING,
			 XDP_UMEM_PGOFF_COMPLETION_RING, &at.cr);
	for (i = 0; i < CHUNKS; i++)
		((u64 *)fill.entries)[i] = i * PAGE_SIZE;
	*fill.producer = CHUNKS;

	glue_must(socket.ops->bind(&socket, (void *)&address, sizeof(address)),
		  "bind");
}

/* Moves the first @size bytes of each entry, which start with an address. */
static __always_inline u32 move_all(const struct ring *from, size_t stride,
				    const struct ring *to, size_t size)
{
	u32 source = *from->consumer, target = *to->producer;
	u32 i, n = *from->producer - source;

	for (i = 0; i < n; i++)
		memcpy(to->entries + (target + i) % CHUNKS * size,
		       from->entries + (source + i) % CHUNKS * stride, size);
	*from->consumer = source + n;
	*to->producer = target + n;
	return n;
}

/* Drops or echoes all that has arrived, and returns how much that was. */
int glue_socket_serve(void)
{
	if (bench->program != PROGRAM_XSK_ECHO)
		return move_all(&rx, sizeof(struct xdp_desc), &fill,
				sizeof(u64));

	move_all(&done, sizeof(u64), &fill, sizeof(u64));
	return move_all(&rx, sizeof(struct xdp_desc), &tx,
			sizeof(struct xdp_desc));
}
