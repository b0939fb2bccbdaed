// SPDX-License-Identifier: GPL-2.0
/* The XDP programs, as the C compiler and not the JIT translates them. */
#include <linux/filter.h>
#include <net/xdp.h>

#include "glue.h"
#include "work.h"

/* The kernel writes its dispatcher here, as it does when it attaches. */
u8 standin_bpf_dispatcher_xdp_func[PAGE_SIZE] __aligned(PAGE_SIZE);

static struct bpf_map *map;

static __always_inline u32 run(const struct xdp_buff *xdp, enum program program)
{
	if (unlikely(!work_parse(xdp->data, xdp->data_end))) {
		bench->misread++;
		return XDP_ABORTED;
	}
	if (program == PROGRAM_DROP_READ ||
	    (program == PROGRAM_MIXED && !work_chosen(xdp->data)))
		return XDP_DROP;
	if (program == PROGRAM_XSK_READ)
		return xsk_map_redirect(map, 0, 0);

	work_rewrite(xdp->data);
	if (program == PROGRAM_REDIRECT_REWRITE)
		return dev_map_redirect(map, 0, 0);
	return XDP_TX;
}

static __aligned(64) u32 drop(const void *xdp, const struct bpf_insn *insn)
{
	return XDP_DROP;
}

static __aligned(64) u32 drop_read(const void *xdp, const struct bpf_insn *insn)
{
	return run(xdp, PROGRAM_DROP_READ);
}

static __aligned(64) u32 tx(const void *xdp, const struct bpf_insn *insn)
{
	return XDP_TX;
}

static __aligned(64) u32 rewrite(const void *xdp, const struct bpf_insn *insn)
{
	return run(xdp, PROGRAM_TX_REWRITE);
}

/* The verifier turns bpf_redirect_map() into the same direct call. */
static __aligned(64) u32 redirect(const void *xdp, const struct bpf_insn *insn)
{
	return dev_map_redirect(map, 0, 0);
}

static __aligned(64) u32 route(const void *xdp, const struct bpf_insn *insn)
{
	return run(xdp, PROGRAM_REDIRECT_REWRITE);
}

static __aligned(64) u32 mixed(const void *xdp, const struct bpf_insn *insn)
{
	return run(xdp, PROGRAM_MIXED);
}

static __aligned(64) u32 to_socket(const void *xdp, const struct bpf_insn *insn)
{
	return xsk_map_redirect(map, 0, 0);
}

static __aligned(64) u32 filter(const void *xdp, const struct bpf_insn *insn)
{
	return run(xdp, PROGRAM_XSK_READ);
}

static const bpf_func_t programs[] = {
	[PROGRAM_DROP] = drop,
	[PROGRAM_DROP_READ] = drop_read,
	[PROGRAM_TX] = tx,
	[PROGRAM_TX_REWRITE] = rewrite,
	[PROGRAM_REDIRECT] = redirect,
	[PROGRAM_REDIRECT_REWRITE] = route,
	[PROGRAM_MIXED] = mixed,
	[PROGRAM_XSK_DROP] = to_socket,
	[PROGRAM_XSK_READ] = filter,
	[PROGRAM_XSK_ECHO] = to_socket,
};

struct bpf_prog *glue_program(void)
{
	struct bpf_prog *prog = glue_alloc(sizeof(*prog));
	s64 address = (long)programs[bench->program];
	void *code = standin_bpf_dispatcher_xdp_func;

	prog->type = BPF_PROG_TYPE_XDP;
	prog->aux = glue_alloc(sizeof(*prog->aux));
	prog->bpf_func = programs[bench->program];
	glue_must(arch_prepare_bpf_dispatcher(code, code, &address, 1),
		  "making the dispatcher");
	return prog;
}

/* Makes the map that the programs redirect through. */
void glue_program_target(struct net_device *netdev)
{
	bool socket = glue_has_socket();
	const struct bpf_map_ops *ops = socket ? &xsk_map_ops : &dev_map_ops;
	union bpf_attr attr = {
		.map_type = socket ? BPF_MAP_TYPE_XSKMAP : BPF_MAP_TYPE_DEVMAP,
		.key_size = sizeof(u32),
		.value_size = sizeof(u32),
		.max_entries = 1,
	};
	u32 key = 0;

	map = ops->map_alloc(&attr);
	glue_must(PTR_ERR_OR_ZERO(map), "making the map");
	map->ops = ops;
	map->id = 1;
	/* Any number finds the one socket. */
	glue_must(ops->map_update_elem(map, &key, &netdev->ifindex, BPF_ANY),
		  "filling the map");
}
