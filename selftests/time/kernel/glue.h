/* SPDX-License-Identifier: GPL-2.0 */
/* The glue between the runner and an ixgbe.ko, on a kernel that never booted.
 * It uses no header of the driver, and any symbol of the kernel.
 *
 * standin_NAME() runs in the place of the kernel's or the module's NAME(). It
 * may leave out the last parameters.
 */
#ifndef TIME_GLUE_H
#define TIME_GLUE_H

#include <linux/bpf.h>
#include <linux/netdevice.h>
#include <linux/pci.h>

#include "bench.h"

#define glue_fail(format, ...)				\
do {							\
	pr_err(format "\n", ##__VA_ARGS__);		\
	asm volatile("ud2");				\
} while (0)

static inline void glue_must(int err, const char *what)
{
	if (err)
		glue_fail("%s failed with %d", what, err);
}

/* boot.c */
extern struct bench *bench;
void glue_start(struct bench *wanted, unsigned long percpu);

/* memory.c */
void glue_memory_init(void);
void *glue_alloc(size_t size);

/* programs.c */
struct bpf_prog *glue_program(void);
void glue_program_target(struct net_device *netdev);

/* socket.c */
void glue_socket_bind(struct net_device *netdev);
int glue_socket_serve(void);

static inline bool glue_has_socket(void)
{
	return bench->program == PROGRAM_XSK_DROP ||
	       bench->program == PROGRAM_XSK_READ ||
	       bench->program == PROGRAM_XSK_ECHO;
}

/* standins.c */
void glue_run_work(void);
void glue_expire_timers(void);

/* The module's */
int init_module(void);

/* The kernel's, which no header declares */
extern u8 standin_bpf_dispatcher_xdp_func[];
long dev_map_redirect(struct bpf_map *map, u64 key, u64 flags);
int dev_map_notification(struct notifier_block *block, ulong event, void *info);
void prep_compound_page(struct page *page, unsigned int order);
int xsk_create(struct net *net, struct socket *socket, int protocol, int kern);
long xsk_map_redirect(struct bpf_map *map, u64 key, u64 flags);

#endif
