// SPDX-License-Identifier: GPL-2.0
#include "outcome.h"

static const char * const names[TRAITS] = {
	[ATTACH_ERRNO] = "errno of the attach",
	[PROGRAM_RUNS] = "runs of the program",
	[HELPER_FAILURES] = "failed BPF helpers",
	[EXCEPTIONS] = "XDP exceptions",
	[AT_STACK] = "frames at the stack",
	[AT_VETH] = "frames at the veth",
	[AT_XSK] = "frames at the AF_XDP socket",
	[SENT_BY_NETIF] = "frames sent by the port",
	[SENT_BY_PEER] = "frames sent by the other port",
	[LENGTH] = "length",
	[BYTES] = "hash of the bytes",
	[META_LEN] = "length of the metadata",
	[META_BYTES] = "hash of the metadata",
	[VLAN_TAG] = "VLAN tag",
	[RX_QUEUE] = "queue_mapping",
	[RX_HASH] = "skb hash",
	[IP_SUMMED] = "ip_summed",
	[CSUM_LEVEL] = "csum_level",
	[HEADROOM] = "headroom",
	[TAILROOM] = "tailroom",
	[LINEAR_LEN] = "linear length",
	[TRUESIZE] = "truesize",
	[DATAGRAM_LEN] = "length of the datagram read",
	[DATAGRAM_BYTES] = "hash of the datagram read",
	[BAD_UDP_CHECKSUM] = "bad UDP checksum",
	[DATAGRAMS_HELD] = "datagrams held",
	[MEMORY_KB] = "kB of kernel memory",
	[RX_DROPPED] = "rx_dropped",
	[RX_MISSED] = "rx_missed_errors",
	[RX_ERRORS] = "rx_errors",
	[TX_DROPPED] = "tx_dropped",
	[TX_ERRORS] = "tx_errors",
	[CHANNELS] = "channels",
	[RING_SIZE] = "size of the Rx ring",
	[MTU] = "MTU",
	[SENDS_PAUSE] = "sends pause frames",
	[RX_USECS] = "rx-usecs",
	[FEATURES] = "bits of the features",
	[HAS_PROGRAM] = "has a program",
	[REGISTERS_AMISS] = "registers that belie ethtool",
	[STEP_ERRNO] = "errno of the step",
	[SEND_ERRNO] = "errno of the socket's send()",
	[RECEIVE_ERRNO] = "errno of the socket's recv()",
	[FRAMES_LOST] = "frames lost",
	[LOST_UNCOUNTED] = "lost frames in no standard counter",
	[IDLE_VECTORS] = "vectors that fire while idle",
	[IDLE_INTERRUPTS] = "interrupts while idle",
	[IDLE_SOFTIRQS] = "NET_RX softirqs while idle",
};

const char *trait_name(enum trait trait)
{
	return names[trait];
}

static bool within(long value, struct range range)
{
	return value >= range.least && value <= range.most;
}

bool outcome_meets(const struct outcome *ours, const struct expectation *want)
{
	for (enum trait t = 0; t < TRAITS; t++)
		if (!within(ours->trait[t], want->trait[t]))
			return false;
	return true;
}

void outcome_show(const struct outcome *stock, const struct outcome *ours,
		  const struct expectation *want)
{
	for (enum trait t = 0; t < TRAITS; t++) {
		struct range range = want->trait[t];
		char most[32] = "";

		if (within(ours->trait[t], range))
			continue;
		if (range.most != range.least)
			snprintf(most, sizeof(most), " to %ld", range.most);
		note("  ! %s: stock %ld, ours %ld, expected %ld%s", names[t],
		     stock->trait[t], ours->trait[t], range.least, most);
	}
	for (unsigned int bit = 0; intended_reason(bit); bit++)
		if (want->reasons & BIT(bit))
			note("  allowed for: %s", intended_reason(bit));
}
