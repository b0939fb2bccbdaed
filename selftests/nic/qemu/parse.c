// SPDX-License-Identifier: GPL-2.0
/* Finds a received frame's headers (7.1.5.2.2) and checks its sums (7.1.5.1) */
#include "nic.h"

#include <zlib.h>

#include "qemu/crc32c.h"

#define IP4_LEN		20
#define IP6_LEN		40
#define PROTO_SCTP	132

u32 frame_crc(const u8 *frame, u32 len)
{
	return crc32(0, frame, len);
}

u32 sctp_crc(u8 *sctp, u32 len)
{
	u32 field = ldl_le_p(sctp + 8);
	u32 crc;

	stl_le_p(sctp + 8, 0);
	crc = crc32c(UINT32_MAX, sctp, len);
	stl_le_p(sctp + 8, field);
	return crc;
}

static void parse_l4(struct packet *p, u32 at, u8 proto)
{
	if (proto == IP_PROTO_TCP && at + 20 <= p->end)
		p->type |= RXD_TCP;
	else if (proto == IP_PROTO_UDP && at + 8 <= p->end)
		p->type |= RXD_UDP;
	else if (proto == PROTO_SCTP && at + 12 <= p->end)
		p->type |= RXD_SCTP;
	else
		return;
	p->l4 = at;
	p->proto = proto;
}

static void parse_ip4(struct packet *p, u32 at)
{
	const u8 *ip = p->data + at;
	u32 header = (ip[0] & 0xf) * 4;
	u32 total = lduw_be_p(ip + 2);

	if (ip[0] >> 4 != 4 || header < IP4_LEN || total < header ||
	    at + total > p->len)
		return;
	p->l3 = at;
	p->end = at + total;
	p->type = RXD_IP4 | (header > IP4_LEN ? RXD_IP4_OPTIONS : 0);
	if (!(lduw_be_p(ip + 6) & (IP_MF | IP_OFFMASK)))
		parse_l4(p, at + header, ip[9]);
}

static void parse_ip6(struct packet *p, u32 at)
{
	const u8 *ip = p->data + at;
	u32 end = at + IP6_LEN + lduw_be_p(ip + 4);
	u8 next = ip[6];

	if (ip[0] >> 4 != 6 || end > p->len)
		return;
	p->l3 = at;
	p->end = end;
	p->type = RXD_IP6;
	for (at += IP6_LEN; at + 8 <= end; at += (p->data[at + 1] + 1) * 8) {
		if (next != IP6_HOP_BY_HOP && next != IP6_DESTINATON)
			break;
		p->type |= RXD_IP6_OPTIONS;
		next = p->data[at];
	}
	parse_l4(p, at, next);
}

/* A short frame is followed by zeros. What this fills in starts as zero. */
void parse_headers(struct packet *p)
{
	u32 at = ETH_HLEN;

	p->tagged = lduw_be_p(p->data + TAG_OFFSET) == ETH_P_VLAN;
	if (p->tagged)
		at += TAG_LEN;

	switch (lduw_be_p(p->data + at - 2)) {
	case ETH_P_IP:
		parse_ip4(p, at);
		break;
	case ETH_P_IPV6:
		parse_ip6(p, at);
		break;
	}
}

u32 parse_pseudo_sum(const struct packet *p)
{
	u8 *ip = p->data + p->l3;
	u32 sum = p->type & RXD_IP4 ? net_checksum_add(8, ip + 12) :
				      net_checksum_add(32, ip + 8);

	return sum + p->proto + p->end - p->l4;
}

static bool lacks_udp_sum(const struct packet *p)
{
	return p->type & RXD_UDP && !lduw_be_p(p->data + p->l4 + 6);
}

static bool l4_good(const struct packet *p)
{
	u8 *l4 = p->data + p->l4;
	u32 len = p->end - p->l4;

	if (p->type & RXD_SCTP)
		return sctp_crc(l4, len) == (u32)ldl_le_p(l4 + 8);
	if (lacks_udp_sum(p))
		return false;
	return !net_checksum_finish(parse_pseudo_sum(p) +
				    net_checksum_add(len, l4));
}

void parse_checksums(const struct nic *n, struct packet *p)
{
	u8 *ip = p->data + p->l3;

	if (p->type & RXD_IP4) {
		p->status |= RXD_IPCS;
		if (net_raw_checksum(ip, (ip[0] & 0xf) * 4))
			p->status |= RXD_IPE;
	}
	/* The 82599 reports it as damaged, as the stock driver knows. */
	if (p->type & RXD_IP4 && lacks_udp_sum(p) && n->card->mac != MAC_82599)
		return;
	if (p->l4) {
		p->status |= RXD_L4CS | (p->type & RXD_UDP ? RXD_UDPCS : 0);
		if (!l4_good(p))
			p->status |= RXD_L4E;
	}
}
