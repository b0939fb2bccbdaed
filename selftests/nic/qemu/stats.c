// SPDX-License-Identifier: GPL-2.0
/* The statistics registers, which a read clears (8.2.2.17) */
#include "nic.h"

/* Queues are mapped onto 16 sets of counters (8.2.2.17.5). */
#define SETS		16
#define SETS_SIZE	(SETS * BLOCK_SIZE_BYTES)

bool stats_clear_on_read(u32 offset)
{
	u32 field = offset % BLOCK_SIZE_BYTES;

	if (offset == LXONTXC || offset == LXOFFTXC || offset == FDIRMATCH ||
	    offset == FDIRMISS || offset == SSVPC || offset == LVMMC_RX ||
	    offset == LVMMC_TX)
		return true;
	if (within(offset, RX_BLOCKS_LOW, SETS_SIZE))
		return within(field, Q_PACKETS, 12);
	if (within(offset, QPRDC, SETS_SIZE) ||
	    within(offset, TX_BLOCKS, SETS_SIZE))
		return field == Q_PACKETS;
	return within(offset, STATS_START, STATS_END - STATS_START) ||
	       within(offset, MPC, 8 * 4) || within(offset, QBTC, SETS * 8);
}

/* Only byte counts are large enough to carry; the next register takes it. */
void stats_add(struct nic *n, u32 offset, u32 amount)
{
	u32 sum = reg(n, offset) + amount;

	reg_set(n, offset, sum);
	if (sum < amount && amount > 1)
		reg_set(n, offset + 4, (reg(n, offset + 4) + 1) & 0xf);
}

/* 64 bytes, up to 127, 255, 511, 1023, and more */
static u32 size_bucket(u32 len)
{
	return len <= 64 ? 0 : MIN(31 - clz32(len) - 5, 5);
}

static void count_cast(struct nic *n, const u8 *frame, u32 broadcast,
		       u32 multicast)
{
	if (is_broadcast_ether_addr(frame))
		stats_add(n, broadcast, 1);
	else if (is_multicast_ether_addr(frame))
		stats_add(n, multicast, 1);
}

void stats_received(struct nic *n, const struct packet *p)
{
	if (p->broken) {
		stats_add(n, CRCERRS, 1);
		return;
	}
	stats_add(n, GPRC, 1);
	stats_add(n, GORC, p->len + CRC_LEN);
	stats_add(n, PRC64 + size_bucket(p->len + CRC_LEN) * 4, 1);
	count_cast(n, p->data, BPRC, MPRC);
}

static u32 rx_set(const struct nic *n, u32 queue)
{
	return reg_byte(n, RQSMR, queue) % SETS * BLOCK_SIZE_BYTES;
}

void stats_delivered(struct nic *n, u32 queue, u32 len)
{
	stats_add(n, RX_BLOCKS_LOW + rx_set(n, queue) + Q_PACKETS, 1);
	stats_add(n, RX_BLOCKS_LOW + rx_set(n, queue) + Q_BYTES, len);
}

/* A VF's counts wrap around, and no read clears them (7.8.5.1, 8.3.2.6). */
static void add_octets(struct nic *n, u32 low, u32 high, u32 len)
{
	u64 sum = ((u64)reg(n, high) << 32 | reg(n, low)) + len;

	reg_set(n, low, sum);
	reg_set(n, high, extract64(sum, 32, 4));
}

void stats_vf_received(struct nic *n, u32 pool, const struct packet *p)
{
	u32 at = pool * BLOCK_SIZE_BYTES;

	stats_add(n, POOL_GPRC + at, 1);
	add_octets(n, POOL_GORC_LOW + at, POOL_GORC_HIGH + at, p->len);
	if (is_multicast_ether_addr(p->data) &&
	    !is_broadcast_ether_addr(p->data))
		stats_add(n, POOL_MPRC + at, 1);
}

void stats_vf_sent(struct nic *n, u32 pool, u32 len)
{
	stats_add(n, POOL_GPTC + pool * 4, 1);
	add_octets(n, POOL_GOTC + pool * 8, POOL_GOTC + pool * 8 + 4, len);
}

/* The queue is disabled, has no descriptor, or is limited (8.2.2.17.4). */
void stats_dropped(struct nic *n, u32 queue)
{
	stats_add(n, QPRDC + rx_set(n, queue), 1);
}

void stats_on_wire(struct nic *n, const u8 *frame, u32 len)
{
	stats_add(n, TPT, 1);
	stats_add(n, GPTC, 1);
	stats_add(n, GOTC, len + CRC_LEN);
	stats_add(n, PTC64 + size_bucket(len + CRC_LEN) * 4, 1);
	count_cast(n, frame, BPTC, MPTC);
}

void stats_sent(struct nic *n, u32 queue, const u8 *frame, u32 len)
{
	u32 set = reg_byte(n, TQSM, queue) % SETS;

	stats_on_wire(n, frame, len);
	stats_add(n, TX_BLOCKS + set * BLOCK_SIZE_BYTES + Q_PACKETS, 1);
	stats_add(n, QBTC + set * 8, len);
}
