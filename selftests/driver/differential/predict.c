// SPDX-License-Identifier: GPL-2.0
#include "predict.h"

#include <limits.h>
#include <sys/param.h>

/* The sizes of struct xdp_frame and struct skb_shared_info */
#define XDP_FRAME_SIZE		40
#define SHARED_INFO_SIZE	320

bool program_fits(const struct input *input, int headroom, int size)
{
	int start = headroom + input->head;
	int end = headroom + received_len(input) + input->tail;

	return start - (int)input->meta_len >= XDP_FRAME_SIZE &&
	       end - start >= ETH_HLEN && end <= size - SHARED_INFO_SIZE;
}

/* The kernel redirects no frame that is too long for its target. */
static bool too_long(const struct input *input, unsigned int len)
{
	unsigned int headers = ETH_HLEN + TAG_LEN;

	if (input->destination == TO_SAME_PORT)
		return len > input->layout.mtu + headers;
	return (input->destination == TO_OTHER_PORT ||
		input->destination == TO_VETH) && len > TARGET_MTU + headers;
}

static bool is_tagged(const struct frame *frame)
{
	const __u8 *type = frame->bytes + ADDRESSES_LEN;

	return (type[0] << 8 | type[1]) == ETH_P_8021Q;
}

/* The stack takes a tag off before tc sees the frame, unless the NIC did. */
static void predict_skb(const struct input *input, struct frame *frame,
			struct range *want)
{
	bool stripped = input->destination == TO_STACK && input->tags &&
			input->tuning.rxvlan;
	struct rewrite rewrite = rewrite_of(input);

	for (enum trait t = VLAN_TAG; t <= BAD_UDP_CHECKSUM; t++)
		want[t] = (struct range){ 0, LONG_MAX };
	want[META_LEN] = exactly(rewrite.meta_len);
	want[META_BYTES] = exactly(digest(rewrite.meta, rewrite.meta_len));
	if (udp_checksum_fails(frame->bytes, frame->len)) {
		want[DATAGRAM_LEN] = exactly(0);
		want[DATAGRAM_BYTES] = exactly(0);
	}

	if (stripped || !is_tagged(frame))
		return;
	frame->len -= TAG_LEN;
	memmove(frame->bytes + ADDRESSES_LEN,
		frame->bytes + ADDRESSES_LEN + TAG_LEN,
		frame->len - ADDRESSES_LEN);
}

static void predict_nothing(struct range *want)
{
	struct range dropped = want[RX_DROPPED];

	/* The stack may have had no use for the frame that stock gave it. */
	if (want[AT_STACK].most)
		dropped.least = MAX(dropped.least - 1, 0);
	for (enum trait t = HELPER_FAILURES; t <= BAD_UDP_CHECKSUM; t++)
		want[t] = exactly(0);
	want[RX_DROPPED] = dropped;
}

void predict_helper_failure(struct range *want)
{
	predict_nothing(want);
	want[HELPER_FAILURES] = exactly(1);
}

void predict_verdict(const struct input *input, struct range *want)
{
	static const enum trait places[DESTINATIONS] = {
		[TO_STACK] = AT_STACK, [TO_CPUMAP] = AT_STACK,
		[TO_VETH] = AT_VETH, [TO_XSK] = AT_XSK,
		[TO_XDP_TX] = SENT_BY_NETIF, [TO_SAME_PORT] = SENT_BY_NETIF,
		[TO_OTHER_PORT] = SENT_BY_PEER,
	};
	enum trait place = places[input->destination];
	struct frame frame;

	predict_nothing(want);
	frame_after_program(input, &frame);
	if (!place || too_long(input, frame.len)) {
		want[EXCEPTIONS] = exactly(input->destination != TO_DROP);
		return;
	}

	/* A port with no XDP rings takes nothing; only later kernels know. */
	if (place == SENT_BY_PEER && input->layout.no_xdp_rings &&
	    !input->layout.peer_program) {
		want[EXCEPTIONS].most = 1;
		return;
	}

	if (frame.len < FRAME_MIN && (input->destination == TO_STACK ||
				      place == SENT_BY_NETIF ||
				      place == SENT_BY_PEER))
		frame.len = FRAME_MIN;
	if (place == AT_STACK || place == AT_VETH) {
		/* A tag needs a type and two bytes more behind it. */
		if (is_tagged(&frame) && frame.len < ETH_HLEN + TAG_LEN + 2)
			return;
		predict_skb(input, &frame, want);
	}
	want[place] = exactly(1);
	want[LENGTH] = exactly(frame.len);
	want[BYTES] = exactly(digest(frame.bytes, frame.len));
}
