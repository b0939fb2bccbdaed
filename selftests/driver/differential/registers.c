// SPDX-License-Identifier: GPL-2.0
#include "registers.h"

#include <sys/param.h>

#include "lib/pause.h"
#include "nic/qemu/regs.h"

#define DESCRIPTOR_BYTES	16
/* The RSS table's part that all cards have, and its largest size */
#define RETA_ENTRIES		128
#define RETA_MAX		512

static const char * const features[] = {
	[RXVLAN] = "rx-vlan-hw-parse", [NTUPLE] = "rx-ntuple-filter",
	[RX_ALL] = "rx-all", [LRO] = "rx-lro",
};

static __u32 card(__u32 offset)
{
	return model_register(model_of(&netif), offset);
}

static void compare(long *trait, const char *what, long in_card, long shown)
{
	if (in_card == shown)
		return;
	note("%s: the card has %ld, and not %ld", what, in_card, shown);
	trait[REGISTERS_AMISS]++;
}

static void compare_bit(long *trait, const char *what, __u32 bit, bool shown)
{
	compare(trait, what, !!bit, shown);
}

static void check_rx_queue(long *trait, unsigned int queue)
{
	__u32 block = RX_BLOCKS_LOW + queue * BLOCK_SIZE_BYTES;
	__u32 control = card(block + Q_CTL);

	compare_bit(trait, "an Rx queue's ENABLE", control & Q_CTL_ENABLE,
		    queue < trait[CHANNELS]);
	if (queue >= trait[CHANNELS])
		return;

	compare(trait, "an Rx ring's size",
		card(block + Q_LEN) / DESCRIPTOR_BYTES, trait[RING_SIZE]);
	compare_bit(trait, "rxvlan", control & RXDCTL_VME,
		    trait[FEATURES] & BIT(RXVLAN));
	compare_bit(trait, "lro", card(block + Q_RSCCTL) & RSCCTL_ENABLE,
		    trait[FEATURES] & BIT(LRO));
	/* A queue that drops never fills the buffer that sends pause frames. */
	compare_bit(trait, "DROP_EN", card(block + Q_SRRCTL) & SRRCTL_DROP_EN,
		    trait[CHANNELS] > 1 && !trait[SENDS_PAUSE]);
	if (trait[RX_USECS] != 1)
		compare(trait, "rx-usecs",
			(card(EITR_LOW + 4 * queue) & EITR_INTERVAL) / 4,
			trait[RX_USECS]);
}

/* The drivers number their XDP rings differently, so any queue may be one. */
static void check_tx_queues(long *trait, unsigned int ring_size)
{
	unsigned int enabled = 0;

	for (unsigned int queue = 0; queue <= 2 * cpus_online(); queue++) {
		__u32 block = TX_BLOCKS + queue * BLOCK_SIZE_BYTES;

		if (!(card(block + Q_CTL) & Q_CTL_ENABLE))
			continue;
		enabled++;
		compare(trait, "a Tx ring's size",
			card(block + Q_LEN) / DESCRIPTOR_BYTES, ring_size);
	}
	compare(trait, "Tx queues", MIN(enabled, trait[CHANNELS]),
		trait[CHANNELS]);
}

static void check_rss_table(long *trait)
{
	__u32 room[2 + RETA_MAX] = { ETHTOOL_GRXFHINDIR, RETA_MAX };
	struct ethtool_rxfh_indir *table = (void *)room;
	unsigned int wrong = 0;

	must_succeed(ethtool_try(&netif, table), "read the RSS table");
	for (unsigned int i = 0; i < RETA_ENTRIES; i += 4) {
		__u32 entries = card(RETA + i);

		for (unsigned int j = i; j < i + 4; j++, entries >>= 8)
			wrong += (entries & 0xff) != table->ring_index[j];
	}
	compare(trait, "wrong entries in the RSS table", wrong, 0);
}

static void check_port(long *trait, bool obeys_pause)
{
	compare(trait, "the longest frame", card(MAXFRS) >> 16,
		MAX(trait[MTU], ETH_DATA_LEN) + ETH_HLEN + ETH_FCS_LEN);
	compare_bit(trait, "tx pause", card(FCCFG) & FCCFG_SEND_PAUSE,
		    trait[SENDS_PAUSE]);
	compare_bit(trait, "XOFF", card(FCRTH) & FCRTH_ENABLE,
		    trait[SENDS_PAUSE]);
	compare_bit(trait, "rx pause", card(MFLCN) & MFLCN_OBEY_PAUSE,
		    obeys_pause);
	compare_bit(trait, "rx-all", card(FCTRL) & FCTRL_STORE_BAD,
		    trait[FEATURES] & BIT(RX_ALL));
	compare_bit(trait, "ntuple", card(FDIRCTRL) & FDIRCTRL_PERFECT,
		    trait[FEATURES] & BIT(NTUPLE));
	if (!(trait[FEATURES] & BIT(NTUPLE)))
		compare(trait, "ATR's masks",
			card(FDIRM) | card(FDIRTCPM) | card(FDIRSIP4M), 0);
}

void registers_observe(long *trait)
{
	struct ethtool_coalesce moderation = { ETHTOOL_GCOALESCE };
	struct ethtool_pauseparam pause = pause_get(&netif);
	struct ethtool_ringparam rings = rings_get(&netif);
	struct link_state link = port_state(&netif);

	must_succeed(ethtool_try(&netif, &moderation), "read the moderation");
	trait[CHANNELS] = queues_get(&netif);
	trait[RING_SIZE] = rings.rx_pending;
	trait[MTU] = link.mtu;
	trait[RX_USECS] = moderation.rx_coalesce_usecs;
	trait[HAS_PROGRAM] = !!link.xdp_prog_id;
	for (unsigned int i = 0; i < ARRAY_SIZE(features); i++)
		trait[FEATURES] |= feature_get(&netif, features[i]) << i;
	if (!link.carrier)
		return;

	trait[SENDS_PAUSE] = pause.tx_pause;
	for (unsigned int queue = 0; queue <= cpus_online(); queue++)
		check_rx_queue(trait, queue);
	check_tx_queues(trait, rings.tx_pending);
	check_rss_table(trait);
	check_port(trait, pause.rx_pause);
}
