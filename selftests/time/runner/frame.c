// SPDX-License-Identifier: GPL-2.0
/* The frames that arrive, and what must become of them. */
#include <arpa/inet.h>
#include <assert.h>
#include <linux/if_ether.h>
#include <linux/ip.h>
#include <linux/udp.h>
#include <string.h>

#include "runner.h"

struct frame {
	struct ethhdr eth;
	struct iphdr ip;
	struct udphdr udp;
	__u64 number, noise;
	__u16 padding;
} __attribute__((packed));

static_assert(sizeof(struct frame) == FRAME_LEN, "the frame has gaps");

/* No branch predictor can learn this sequence. */
static __u64 noise(__u64 number)
{
	for (int i = 0; i < 3; i++) {
		number *= 0x9e3779b97f4a7c15;
		number ^= number >> 32;
	}
	return number;
}

static __u16 checksum(const void *header)
{
	__u16 words[sizeof(struct iphdr) / 2];
	__u32 sum = 0;

	memcpy(words, header, sizeof(words));
	for (int i = 0; i < sizeof(words) / 2; i++)
		sum += words[i];
	while (sum >> 16)
		sum = (sum & 0xffff) + (sum >> 16);
	return ~sum;
}

static void build(void *to, __u64 number, bool rewritten)
{
	struct frame frame = {
		.eth.h_dest = { 2, 0, 0, 0, 0, rewritten ? 2 : 1 },
		.eth.h_source = { 2, 0, 0, 0, 0, rewritten ? 1 : 2 },
		.eth.h_proto = htons(ETH_P_IP),
		.ip.version = 4,
		.ip.ihl = 5,
		.ip.tot_len = htons(FRAME_LEN - ETH_HLEN),
		.ip.id = noise(number),
		.ip.ttl = rewritten ? 63 : 64,
		.ip.protocol = IPPROTO_UDP,
		.ip.saddr = htonl(0xc6120001),
		.ip.daddr = htonl(0xc6130001),
		.udp.source = htons(9),
		.udp.dest = htons(9),
		.udp.len = htons(FRAME_LEN - offsetof(struct frame, udp)),
		.number = number,
		.noise = noise(number),
	};

	frame.ip.check = checksum((char *)&frame + ETH_HLEN);
	memcpy(to, &frame, sizeof(frame));
}

void frame_received(void *to, __u64 number)
{
	build(to, number, false);
}

bool frame_is_sent(enum program program, __u64 number)
{
	if (program == PROGRAM_MIXED)
		return noise(number) & 1;

	return program != PROGRAM_DROP && program != PROGRAM_DROP_READ &&
	       program != PROGRAM_XSK_DROP && program != PROGRAM_XSK_READ;
}

void frame_sent(void *to, enum program program, __u64 number)
{
	build(to, number,
	      program == PROGRAM_TX_REWRITE || program == PROGRAM_MIXED ||
	      program == PROGRAM_REDIRECT_REWRITE);
}
