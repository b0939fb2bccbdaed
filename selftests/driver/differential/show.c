// SPDX-License-Identifier: GPL-2.0
/* Puts an input into words. */
#include "input.h"

static const char * const checksums[] = {
	[CSUM_GOOD] = "good", [CSUM_BAD] = "bad", [CSUM_ABSENT] = "absent",
	[CSUM_BAD_IP] = "bad in the IP header",
};

static const char *destination_name(enum destination destination)
{
	static const char * const names[] = {
		[TO_STACK] = "the stack", [TO_DROP] = "XDP_DROP",
		[TO_ABORTED] = "XDP_ABORTED", [TO_INVALID] = "no verdict",
		[TO_XDP_TX] = "XDP_TX", [TO_SAME_PORT] = "the same port",
		[TO_OTHER_PORT] = "the other port", [TO_VETH] = "a veth",
		[TO_CPUMAP] = "a cpumap", [TO_XSK] = "an AF_XDP socket",
		[TO_NO_TARGET] = "a missing device",
	};

	return names[destination];
}

static const char *on_off(bool on)
{
	return on ? "on" : "off";
}

static void show_settings(const struct layout *layout,
			  const struct tuning *tuning)
{
	char off[128] = "";

	for (int i = 0; bulk_flags[i]; i++)
		if (tuning->flags_off & BIT(i))
			strcat(strcat(off, " "), bulk_flags[i]);

	note("  MTU %u, rings of %u, legacy-rx %s, program %s, peer's %s",
	     layout->mtu, layout->ring, on_off(layout->legacy_rx),
	     on_off(layout->program), on_off(layout->peer_program));
	if (layout->whole_pages)
		note("  ours has xdp-whole-pages on");
	note("  rxvlan %s, rx-checksum %s, GRO %s", on_off(tuning->rxvlan),
	     on_off(tuning->rx_checksum), on_off(tuning->gro));
	note("  ours: rx-copybreak %u, tx-copybreak %u, flags off:%s%s%s",
	     tuning->rx_copybreak, tuning->tx_copybreak, off,
	     layout->no_page_pool ? " page-pool" : "",
	     layout->no_xdp_rings ? " xdp-rings" : "");
}

static void show_frame(const struct input *input)
{
	static const char * const protocols[] = {
		[PROTO_UDP] = "UDP", [PROTO_TCP] = "TCP",
		[PROTO_TUNNEL] = "VXLAN", [PROTO_NOT_IP] = "not IP",
	};
	static const char * const tags[] = {
		[TAGS_NONE] = "no tag", [TAGS_PRIORITY] = "a priority tag",
		[TAGS_VLAN] = "a VLAN tag", [TAGS_TWO] = "two tags",
	};

	note("  %u bytes and %s, %s, checksum %s", input->len,
	     tags[input->tags], protocols[input->protocol],
	     checksums[input->checksum]);
	if (input->protocol == PROTO_TUNNEL)
		note("  inner checksum %s", checksums[input->inner_checksum]);
	if (input->layout.program)
		note("  head %+d, tail %+d, %u bytes of metadata, to %s%s",
		     input->head, input->tail, input->meta_len,
		     destination_name(input->destination),
		     input->devmap ? " (devices by devmap)" : "");
}

static void show_step(const struct input *input)
{
	static const char * const operations[OPERATIONS] = {
		[SET_CHANNELS] = "channels", [SET_RINGS] = "rings",
		[SET_MTU] = "MTU", [SET_PAUSE] = "pause frames",
		[SET_RX_USECS] = "rx-usecs", [SET_RXVLAN] = "rxvlan",
		[SET_NTUPLE] = "ntuple", [SET_RX_ALL] = "rx-all",
		[SET_LRO] = "lro", [SET_UP] = "up", [SET_PROGRAM] = "program",
		[BIND_SOCKET] = "socket of kind", [SEND_BURST] = "burst of",
		[TRY_RULE] = "rule of kind",
		[AWAIT_WATCHDOG] = "await the watchdog",
	};

	note("step %u: %s %d", input->number,
	     operations[input->step.operation], input->step.value);
}

void input_show(const struct input *input)
{
	static const char * const kinds[] = {
		[INPUT_RESTART] = "a restart", [INPUT_FRAME] = "a frame",
		[INPUT_SOCKET] = "a full socket", [INPUT_BACKLOG] = "a backlog",
		[INPUT_FLOOD] = "a flood", [INPUT_REST] = "at rest",
	};

	if (input->kind == INPUT_STEP)
		return show_step(input);

	note("round %u, input %u: %s", input->round, input->number,
	     kinds[input->kind]);
	show_settings(&input->layout, &input->tuning);
	if (input->kind == INPUT_FRAME)
		show_frame(input);
	else if (input->len)
		note("  frames of %u bytes to %s; the socket gets 1 in %u",
		     input->len, destination_name(input->destination),
		     input->flows ?: 1);
}
