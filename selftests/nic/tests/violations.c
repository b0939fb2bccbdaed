// SPDX-License-Identifier: GPL-2.0
/*
 * Each rule that the model enforces. A case first goes as far as the rule
 * allows, then one step further, and exactly that violation must be counted.
 */
#include "user_driver.h"

#define NOT_RAM		0xfec00000	/* the I/O APIC */

static enum model_violation expected;

static void from_now_on_wrong(void)
{
	CHECK_EQ(counted().violations, 0);
	model_set(nic, MODEL_PROVOKE, BIT(expected));
}

static void receive_one(void)
{
	model_start(nic, &(struct model_source){
		.count = 1, .pace = MODEL_PACE_TIMED, .burst = 1,
		.interval_us = 1,
	});
}

static void sparse_rs_with_wthresh(void)
{
	reg_write(TXQ(Q_CTL), Q_CTL_ENABLE | BIT(16));
	tx_frame(60, TXD_RS);
	tx_kick();
	from_now_on_wrong();
	tx_frame(60, 0);
	tx_frame(60, TXD_RS);
}

static void rs_after(int descriptors)
{
	while (--descriptors)
		tx_frame(60, 0);
	tx_frame(60, TXD_RS);
	tx_kick();
}

static void rs_gap(void)
{
	rs_after(40);
	from_now_on_wrong();
	rs_after(41);
}

static void runt(void)
{
	tx_frame(17, TXD_RS);
	tx_kick();
	from_now_on_wrong();
	tx_frame(16, TXD_RS);
}

static void tx_changed_before_sending(void)
{
	struct desc *d = tx_frame(60, 0);

	model_set(nic, MODEL_TX_STALL, 1);
	tx_kick();
	from_now_on_wrong();
	d->hi |= TXD_RS;
	model_set(nic, MODEL_TX_STALL, 0);
}

static void tx_changed_after_sending(void)
{
	struct desc *d = tx_frame(60, 0);

	tx_kick();
	from_now_on_wrong();
	d->hi |= TXD_RS;
	tx_frame(60, TXD_RS);
}

static void rx_changed(void)
{
	rx_arm(2);
	receive_one();
	from_now_on_wrong();
	rx.desc[1].lo += 64;
	receive_one();
}

static void dma_read(void)
{
	from_now_on_wrong();
	tx_frame(60, TXD_RS)->lo = NOT_RAM;
}

static void dma_write(void)
{
	rx.desc[0].lo = NOT_RAM;
	reg_write(RXQ(Q_TAIL), 1);
	from_now_on_wrong();
	receive_one();
}

static void empty_buffer(void)
{
	from_now_on_wrong();
	tx_put("", 0, paylen(60));
	tx_frame(60, TXD_RS);
}

static void oversized_buffer(void)
{
	from_now_on_wrong();
	tx_frame(60, TXD_RS)->hi += 16 * 1024;
}

static void send_in_pieces(unsigned int len)
{
	static const __u8 piece[2048];
	__u64 first = paylen(len) | TXD_CC;

	tx_context(MACLEN(14), 0);
	for (; len > sizeof(piece); len -= sizeof(piece), first = 0)
		tx_put(piece, sizeof(piece), first);
	tx_put(piece, len, TXD_EOP | TXD_RS);
	tx_kick();
}

static void longest_is(unsigned int len)
{
	send_in_pieces(len);
	from_now_on_wrong();
	send_in_pieces(len + 1);
}

static void long_in_basic_mode(void)
{
	longest_is(15872);
}

static void long_in_dcb_mode(void)
{
	reg_write(MTQC, MTQC_DCB);
	longest_is(9728);
}

static void long_with_pools(void)
{
	pools_enable();
	longest_is(9728);
}

static void long_for_threshold(void)
{
	reg_write(TXPBTHRESH, 150);
	longest_is(10240);
}

static void rs_inside_frame(void)
{
	from_now_on_wrong();
	tx_put("head", 4, paylen(64) | TXD_RS);
	tx_frame(60, TXD_RS);
}

static void wrong_paylen(void)
{
	tx_put("head", 4, paylen(64));
	tx_frame(60, TXD_RS);
	tx_kick();
	from_now_on_wrong();
	tx_put("head", 4, paylen(4));
	tx_frame(60, TXD_RS);
}

static void no_context(void)
{
	tx_context(0, 0);
	tx_frame(60, TXD_RS | TXD_VLE);
	tx_kick();
	from_now_on_wrong();
	tx_frame(60, TXD_RS | TXD_VLE | TXD_SLOT);
}

static void checksum_outside_frame(void)
{
	tx_context(14 << 9 | 40, 0);
	tx_frame(62, TXD_RS | TXD_TXSM);
	tx_kick();
	from_now_on_wrong();
	tx_frame(61, TXD_RS | TXD_TXSM);
}

/* One context serves all the frames that follow it. */
static void send_with_pools(void)
{
	pools_enable();
	tx_context(MACLEN(14), 0);
	tx_frame(60, TXD_RS | TXD_CC);
	tx_frame(60, TXD_RS | TXD_CC);
	tx_kick();
	CHECK_EQ(counted().sink_good, 2);
}

static void pools_without_cc(void)
{
	send_with_pools();
	from_now_on_wrong();
	tx_frame(60, TXD_RS);
}

static void pools_without_context(void)
{
	send_with_pools();
	reg_write(TXQ(Q_CTL), 0);
	tx_start();
	from_now_on_wrong();
	tx_frame(60, TXD_RS | TXD_CC);
}

static void pools_without_maclen(void)
{
	send_with_pools();
	from_now_on_wrong();
	tx_context(MACLEN(13), 0);
	tx_frame(60, TXD_RS | TXD_CC);
}

static void send_after_contexts(int count)
{
	while (count--)
		tx_context(MACLEN(14), 0);
	tx_frame(60, TXD_RS | TXD_CC);
	tx_kick();
}

static void pools_context_burst(void)
{
	pools_enable();
	send_after_contexts(3);
	from_now_on_wrong();
	send_after_contexts(4);
}

static void pools_context_inside_frame(void)
{
	send_with_pools();
	from_now_on_wrong();
	tx_put("head", 4, paylen(64) | TXD_CC);
	send_after_contexts(1);
}

static void tail_outside(void)
{
	from_now_on_wrong();
	reg_write(TXQ(Q_TAIL), SLOTS);
}

static void tail_past_head(void)
{
	rx_arm(SLOTS - 1);
	from_now_on_wrong();
	rx_arm(1);
}

static void tail_inside_frame(void)
{
	from_now_on_wrong();
	tx_put("head", 4, paylen(64));
}

static void ring_moved(void)
{
	from_now_on_wrong();
	reg_write(TXQ(Q_LEN), 128);
}

static void no_buffer_size(void)
{
	rx_arm(1);
	reg_write(RXQ(Q_SRRCTL), SRRCTL_ONE_BUFFER);
	from_now_on_wrong();
	receive_one();
}

static void tail_before_enable(void)
{
	reg_write(RXQ(Q_CTL), 0);
	reg_write(RXQ(Q_CTL), Q_CTL_ENABLE);
	from_now_on_wrong();
	rx_arm(1);
}

static void queue_64(void)
{
	const __u32 block = 64 * BLOCK_SIZE_BYTES;

	for (__u32 field = Q_BASE_LOW; field <= Q_LEN; field += 4)
		reg_write(TXQ(block + field), reg_read(TXQ(field)));
	reg_write(TXQ(block + Q_CTL), Q_CTL_ENABLE);
	CHECK(reg_read(TXQ(block + Q_CTL)) & Q_CTL_ENABLE);
	reg_write(MTQC, MTQC_DCB);
	tx_frame(60, TXD_RS);
	reg_write(TXQ(block + Q_TAIL), tx.tail);
	CHECK_EQ(counted().sink_good, 1);

	reg_write(MTQC, 0);
	from_now_on_wrong();
	tx_frame(60, TXD_RS);
	reg_write(TXQ(block + Q_TAIL), tx.tail);
	CHECK_EQ(counted().sink_good, 1);
	tx.tail = 0;
}

#define RULE(function, kind) { #function, function, MODEL_BAD_##kind }

static void tuples_tie(void)
{
	const __u32 any = FTQF_ENABLE | FTQF_ANY_POOL | 0x1f << FTQF_MASK_SHIFT;

	rx_arm(2);
	reg_write(FTQF, any | 1 << 2);
	reg_write(FTQF + 4, any | 2 << 2);
	receive_one();
	from_now_on_wrong();
	reg_write(FTQF, any | 2 << 2);
	receive_one();
}

static void type_is_ip(void)
{
	rx_arm(2);
	reg_write(ETQF, ETQF_ENABLE | 0x0806);
	receive_one();
	from_now_on_wrong();
	reg_write(ETQF, ETQF_ENABLE | 0x0800);
	receive_one();
}

static void table_not_emptied(void)
{
	reg_write(FDIRCTRL, 1);
	reg_write(FDIRCTRL, 1 | FDIRCTRL_PERFECT);
	reg_write(FDIRCMD, 1);
	from_now_on_wrong();
	reg_write(FDIRCTRL, 1);
}

static const struct {
	const char *name;
	void (*misbehave)(void);
	enum model_violation kind;
} rules[] = {
	RULE(sparse_rs_with_wthresh, WTHRESH),
	RULE(rs_gap, RS_GAP),
	RULE(runt, RUNT),
	RULE(tx_changed_before_sending, DESC_CHANGED),
	RULE(tx_changed_after_sending, DESC_CHANGED),
	RULE(rx_changed, DESC_CHANGED),
	RULE(dma_read, DMA),
	RULE(dma_write, DMA),
	RULE(empty_buffer, TX_DESC),
	RULE(oversized_buffer, TX_DESC),
	RULE(long_in_basic_mode, TX_DESC),
	RULE(long_in_dcb_mode, TX_DESC),
	RULE(long_with_pools, TX_DESC),
	RULE(long_for_threshold, TX_DESC),
	RULE(rs_inside_frame, TX_DESC),
	RULE(wrong_paylen, PAYLEN),
	RULE(no_context, CONTEXT),
	RULE(checksum_outside_frame, CONTEXT),
	RULE(pools_without_cc, CONTEXT),
	RULE(pools_without_context, CONTEXT),
	RULE(pools_without_maclen, CONTEXT),
	RULE(pools_context_burst, CONTEXT),
	RULE(pools_context_inside_frame, CONTEXT),
	RULE(tail_outside, TAIL),
	RULE(tail_past_head, TAIL),
	RULE(tail_inside_frame, TAIL),
	RULE(tail_before_enable, TAIL),
	RULE(queue_64, RING),
	RULE(ring_moved, RING),
	RULE(no_buffer_size, RING),
	RULE(tuples_tie, FILTER),
	RULE(type_is_ip, FILTER),
	RULE(table_not_emptied, FILTER),
};

static void rule_fires(long i)
{
	user_setup();
	expected = rules[i].kind;
	rules[i].misbehave();
	tx_kick();
	CHECK_EQ(counted().violation[expected], 1);
	CHECK_EQ(counted().violations, 1);
}

void add_violation_cases(void)
{
	for (int i = 0; i < ARRAY_SIZE(rules); i++)
		ktap_add(rule_fires, i, "police.%s", rules[i].name);
}
