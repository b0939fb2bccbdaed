/* SPDX-License-Identifier: GPL-2.0 */
/* Loading the BPF objects that are built next to the program. */
#ifndef SELFTESTS_PROG_H
#define SELFTESTS_PROG_H

#include <bpf/bpf.h>
#include <bpf/libbpf.h>

#include "bpf/action.h"
#include "port.h"

/* Open bpf/@name.bpf.o. It is closed when the case ends. */
struct bpf_object *object_open(const char *name);
/* The same, but it stays open. */
struct bpf_object *object_open_for_good(const char *name);
/* Load it, and return its zero-initialised globals, shared with the kernel. */
void *object_load(struct bpf_object *object);
/* Only the second, for an object that something else has loaded. */
void *object_globals(struct bpf_object *object);
/* Let all its XDP programs take multi-buffer frames. Call before loading. */
void object_allow_frags(struct bpf_object *object);
struct bpf_map *object_map(struct bpf_object *object, const char *name);
struct bpf_program *object_program(struct bpf_object *object, const char *name);

/* Attach or replace an XDP program. It is detached when the case ends. */
int xdp_try_attach(const struct port *port, int prog_fd);
void xdp_attach(const struct port *port, int prog_fd);
void xdp_detach(const struct port *port);

/* An instance of action.bpf.c, which lasts until the case ends. */
struct prog {
	struct bpf_object *object;
	struct action *bss;	/* its globals */
	int fd;
};

enum prog_kind { PROG_PLAIN, PROG_FRAGS };

struct prog *prog_load(enum prog_kind kind, __u32 verdict);
/* Load and attach; with frags if the port's MTU is above 1500. */
struct prog *prog_attach(const struct port *port, __u32 verdict);

/* Redirect through devmap entry @key, which is set to @egress. */
void prog_to_devmap(struct prog *prog, __u32 key, const struct port *egress);
/* The same, with the egress program @prog_fd in the entry. */
void prog_to_devmap_program(struct prog *prog, __u32 key,
			    const struct port *egress, int prog_fd);
/* Redirect to the last CPU, and from there to @egress or (NULL) the stack. */
void prog_to_cpumap(struct prog *prog, const struct port *egress);
/* Redirect to the last CPU, where the cpumap program @prog_fd runs. */
void prog_to_cpumap_program(struct prog *prog, int prog_fd);
void prog_to_socket(struct prog *prog, __u32 queue, int socket_fd);

/* Run the program on @copies of a frame, and let its verdict take effect. */
int prog_try_live_run(const struct prog *prog, const void *frame, size_t len,
		      unsigned int copies);

/* Read a counter that the kernel or another thread is writing. */
#define LIVE(counter)	__atomic_load_n(&(counter), __ATOMIC_ACQUIRE)

#endif
