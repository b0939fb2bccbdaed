// SPDX-License-Identifier: GPL-2.0
#include "prog.h"

#include <libgen.h>
#include <limits.h>
#include <sys/mman.h>

#include "cpu.h"

#define CPUMAP_QUEUE	2048

struct bpf_object *object_open_for_good(const char *name)
{
	char self[PATH_MAX] = "", path[PATH_MAX];
	struct bpf_object *object;

	must(readlink("/proc/self/exe", self, sizeof(self) - 1), "find myself");
	snprintf(path, sizeof(path), "%s/bpf/%s.bpf.o", dirname(self), name);
	object = bpf_object__open(path);
	must(object ? 0 : -1, "open %s", path);
	return object;
}

static void close_object(void *object)
{
	bpf_object__close(object);
}

struct bpf_object *object_open(const char *name)
{
	struct bpf_object *object = object_open_for_good(name);

	defer(close_object, object);
	return object;
}

struct bpf_map *object_map(struct bpf_object *object, const char *name)
{
	struct bpf_map *map = bpf_object__find_map_by_name(object, name);

	if (!map)
		fail("%s has no map %s", bpf_object__name(object), name);
	return map;
}

void object_allow_frags(struct bpf_object *object)
{
	struct bpf_program *program;

	bpf_object__for_each_program(program, object)
		if (bpf_program__type(program) == BPF_PROG_TYPE_XDP)
			bpf_program__set_flags(program, BPF_F_XDP_HAS_FRAGS);
}

/* libbpf maps the globals itself only for a skeleton, or from version 1.6. */
void *object_globals(struct bpf_object *object)
{
	struct bpf_map *map = object_map(object, ".bss");
	size_t size;
	void *globals = bpf_map__initial_value(map, &size);

	globals = mmap(globals, size, PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_FIXED, bpf_map__fd(map), 0);
	must(globals == MAP_FAILED ? -1 : 0, "map a program's globals");
	return globals;
}

void *object_load(struct bpf_object *object)
{
	must_succeed(bpf_object__load(object), "load %s",
		     bpf_object__name(object));
	return object_globals(object);
}

struct bpf_program *object_program(struct bpf_object *object, const char *name)
{
	struct bpf_program *program;

	program = bpf_object__find_program_by_name(object, name);
	if (!program)
		fail("%s has no program %s", bpf_object__name(object), name);
	return program;
}

void xdp_detach(const struct port *port)
{
	int err = port_try_xdp(port, -1);

	/* A port that was unbound took its program with it. */
	if (err && err != -ENODEV)
		fail("%s: detach: %s. %s", port->name, strerror(-err),
		     nl_extack());
}

static void detach_at_end(void *port)
{
	xdp_detach(port);
}

int xdp_try_attach(const struct port *port, int prog_fd)
{
	struct port *copy = case_alloc(sizeof(*copy));

	*copy = *port;
	defer(detach_at_end, copy);
	return port_try_xdp(port, prog_fd);
}

void xdp_attach(const struct port *port, int prog_fd)
{
	int err = xdp_try_attach(port, prog_fd);

	if (err)
		fail("%s: attach: %s. %s", port->name, strerror(-err),
		     nl_extack());
}

struct prog *prog_load(enum prog_kind kind, __u32 verdict)
{
	struct prog *prog = case_alloc(sizeof(*prog));

	prog->object = object_open("action");
	bpf_map__set_max_entries(object_map(prog->object, "cpus"),
				 libbpf_num_possible_cpus());
	if (kind == PROG_FRAGS)
		object_allow_frags(prog->object);

	prog->bss = object_load(prog->object);
	prog->bss->verdict = verdict;
	prog->fd = bpf_program__fd(object_program(prog->object, "run_action"));
	return prog;
}

struct prog *prog_attach(const struct port *port, __u32 verdict)
{
	bool jumbo = port_state(port).mtu > ETH_DATA_LEN;
	struct prog *prog = prog_load(jumbo ? PROG_FRAGS : PROG_PLAIN, verdict);

	xdp_attach(port, prog->fd);
	return prog;
}

static void set_target(struct prog *prog, enum action_target target,
		       const char *map, __u32 key, const void *value)
{
	int fd = bpf_map__fd(object_map(prog->object, map));

	must_succeed(bpf_map_update_elem(fd, &key, value, BPF_ANY),
		     "set entry %u of the map of %s", key, map);
	prog->bss->key = key;
	prog->bss->target = target;
	prog->bss->verdict = XDP_REDIRECT;
}

void prog_to_devmap_program(struct prog *prog, __u32 key,
			    const struct port *egress, int prog_fd)
{
	struct bpf_devmap_val entry = { egress->ifindex, { prog_fd } };

	set_target(prog, TARGET_DEVMAP, "devices", key, &entry);
}

void prog_to_devmap(struct prog *prog, __u32 key, const struct port *egress)
{
	prog_to_devmap_program(prog, key, egress, 0);
}

void prog_to_cpumap_program(struct prog *prog, int prog_fd)
{
	struct bpf_cpumap_val entry = {
		.qsize = CPUMAP_QUEUE,
		.bpf_prog.fd = prog_fd,
	};

	set_target(prog, TARGET_CPUMAP, "cpus", cpu_last(), &entry);
}

void prog_to_cpumap(struct prog *prog, const struct port *egress)
{
	struct bpf_program *leave = object_program(prog->object,
						   "leave_cpumap");

	prog->bss->cpumap_egress = egress ? egress->ifindex : 0;
	prog_to_cpumap_program(prog, bpf_program__fd(leave));
}

void prog_to_socket(struct prog *prog, __u32 queue, int socket_fd)
{
	set_target(prog, TARGET_SOCKET, "sockets", queue, &socket_fd);
}

int prog_try_live_run(const struct prog *prog, const void *frame, size_t len,
		      unsigned int copies)
{
	struct bpf_test_run_opts run = {
		.sz = sizeof(run),
		.data_in = frame,
		.data_size_in = len,
		.repeat = copies,
		.flags = BPF_F_TEST_XDP_LIVE_FRAMES,
	};

	return bpf_prog_test_run_opts(prog->fd, &run);
}
