// SPDX-License-Identifier: GPL-2.0
/* The model's transmitter and sink, and coalescing of what it loops back */
#include "user_driver.h"

#define TCP_HEADERS	54
#define MSS		1000
#define SEGMENTS	3

static void writes_back_only_rs(long unused)
{
	struct desc plain;

	user_setup();
	plain = *tx_frame(60, 0);
	tx_frame(60, TXD_RS);
	tx_kick();
	CHECK_EQ(tx.desc[0].hi, plain.hi);
	CHECK_EQ(tx.desc[1].hi, TXD_DD);
	CHECK_EQ(counted().tx_writebacks, 1);
	CHECK_EQ(counted().sink_good, 2);
}

static void write_back_waits(long unused)
{
	user_setup();
	reg_write(TXQ(Q_CTL), Q_CTL_ENABLE | 3 << 16);
	for (int i = 0; i < 4; i++)
		tx_frame(60, TXD_RS);
	tx_kick();
	CHECK_EQ(counted().tx_writebacks, 3);
	reg_write(TXQ(Q_CTL), Q_CTL_ENABLE | Q_CTL_FLUSH | 3 << 16);
	CHECK_EQ(tx.desc[3].hi, TXD_DD);
}

static void lag_shows_early_reuse(long unused)
{
	user_setup();
	/* Longer than any run; taking the lag away ends it. */
	model_set(nic, MODEL_TX_LAG_US, ~0U);
	tx_frame(200, TXD_RS);
	tx_kick();
	tx.buffer[0][199] ^= 1;
	model_set(nic, MODEL_TX_LAG_US, 0);
	CHECK_EQ(counted().sink_damaged, 1);

	model_set(nic, MODEL_TX_LAG_US, 1000);
	tx_frame(200, TXD_RS);
	tx_kick();
	WAIT_EQ(counted().sink_good, 1);
}

static void send_number(__u32 number, int extra)
{
	__u8 frame[128] = {};

	model_payload_fill(frame + MODEL_HEADERS, 100 - MODEL_HEADERS, 1,
			   number);
	tx_put(frame, 100 + extra, TXD_EOP | TXD_RS | paylen(100 + extra));
	tx_kick();
}

static void sink_verdicts(long unused)
{
	user_setup();
	send_number(0, 0);
	send_number(3, 0);
	CHECK_EQ(counted().sink_missing, 2);
	send_number(1, 0);
	CHECK_EQ(counted().sink_missing, 1);
	CHECK_EQ(counted().sink_reordered, 1);
	send_number(1, 0);
	CHECK_EQ(counted().sink_duplicate, 1);
	send_number(4, -1);
	send_number(5, 1);
	CHECK_EQ(counted().sink_bad_length, 2);
	model_sink(nic, &(struct model_sink){ .tail_delta = -1 });
	send_number(6, -1);
	CHECK_EQ(counted().sink_good, 4);
}

static void pads_and_tags(long unused)
{
	__u8 frame[MODEL_MIN_FRAME];

	user_setup();
	tx_context(0x2005 << 16, 0);
	tx_frame(20, TXD_RS | TXD_VLE);
	tx_kick();
	CHECK_EQ(model_last_frame(nic, frame, sizeof(frame)), MODEL_MIN_FRAME);
	CHECK(!memcmp(frame + 12, "\x81\x00\x20\x05", 4));
	CHECK_EQ(counted().sink_foreign, 1);
}

static bool stops_with_a_frame(void)
{
	tx_frame(60, TXD_RS);
	tx_kick();
	CHECK_EQ(counted().tx_waiting, 1);
	reg_write(TXQ(Q_CTL), 0);
	return !(reg_read(TXQ(Q_CTL)) & Q_CTL_ENABLE);
}

static void stops_when_empty(long knob)
{
	user_setup();
	reg_write(MFLCN, MFLCN_OBEY_PAUSE);
	model_set(nic, knob, 1);
	CHECK(!stops_with_a_frame());
	CHECK_EQ(counted().tx_wire, 0);
	model_set(nic, knob, 0);
	WAIT_FOR(!(reg_read(TXQ(Q_CTL)) & Q_CTL_ENABLE));
	CHECK_EQ(counted().sink_good, 1);
}

static void hang_has_a_cure(long hang)
{
	user_setup();
	model_set(nic, MODEL_TX_HANG, hang);
	CHECK_EQ(stops_with_a_frame(), hang == MODEL_HANG_QUEUES);
	if (hang == MODEL_HANG_PORT)
		reg_write(CTRL, CTRL_RESET);
	CHECK_EQ(counted().tx_reset, 1);

	tx_start();
	tx_frame(60, TXD_RS);
	tx_kick();
	WAIT_EQ(counted().tx_wire, 1);
}

static void slow_link(long unused)
{
	const unsigned int frames = 40, len = 4000;
	__u64 start;

	user_setup();
	model_set(nic, MODEL_LINK_MBPS, 100);
	WAIT_FOR(reg_read(LINKS) == (LINKS_UP | LINKS_100M));
	for (int i = 0; i < frames; i++)
		tx_frame(len, TXD_RS);
	start = now_ms();
	tx_kick();
	WAIT_EQ(counted().sink_good, frames);
	CHECK_GE(now_ms() - start, frames * len * 8 / 100000 - 2);
}

static void reset_drops_link(long unused)
{
	user_setup();
	reg_write(CTRL, CTRL_RESET);
	WAIT_EQ(counted().link_changes, 2);
	CHECK_EQ(counted().mac_resets, 1);
}

/* A TSO request from 10.0.0.1, port @flow, to 10.0.0.2, with ACK set */
static void queue_tso(__u8 flow)
{
	__u8 request[TCP_HEADERS + SEGMENTS * MSS] = {
		[12] = 0x08, [14] = 0x45, [22] = 64, [23] = 6,
		[26] = 10, [29] = 1, [30] = 10, [33] = 2,
		[35] = flow, [46] = 0x50, [47] = 0x10,
		[50] = 0x14, [51] = 0x09,	/* addresses and protocol */
	};

	memset(request + TCP_HEADERS, flow, SEGMENTS * MSS);
	tx_context(14 << 9 | 20,
		   (__u64)MSS << 48 | 20ULL << 40 | BIT(11) | BIT(10));
	tx_put(request, sizeof(request), TXD_EOP | TXD_RS | TXD_TSE | TXD_IXSM |
	       TXD_TXSM | paylen(SEGMENTS * MSS));
}

static void loop_back(void)
{
	user_setup();
	reg_write(HLREG0, reg_read(HLREG0) | HLREG0_LOOPBACK);
	rx_arm(8);
}

static void segments(long unused)
{
	const __u64 good = RXD_DD | RXD_EOP | RXD_IPCS | RXD_L4CS;

	loop_back();
	queue_tso(1);
	tx_kick();
	CHECK_EQ(counted().tx_wire, SEGMENTS);
	for (int i = 0; i < SEGMENTS; i++) {
		CHECK_EQ(rx.desc[i].hi,
			 (__u64)(TCP_HEADERS + MSS) << 32 | good);
		CHECK_EQ(rx.buffer[i][19], i);
		CHECK_EQ(rx.buffer[i][40] << 8 | rx.buffer[i][41], i * MSS);
	}
}

static void rsc_chains_interleave(long unused)
{
	loop_back();
	reg_write(RXQ(Q_RSCCTL), RSCCTL_ENABLE | 3 << 2);
	queue_tso(1);
	queue_tso(2);
	tx_kick();
	WAIT_EQ(counted().rx_delivered, 2 * SEGMENTS);
	for (int i = 0; i < 2; i++) {
		CHECK_EQ(rx.desc[i].hi,
			 2048ULL << 32 | (i + 2) << RXD_NEXTP_SHIFT | RXD_DD);
		CHECK_EQ(rx.desc[i].lo >> RXD_RSCCNT_SHIFT, 3);
		CHECK_EQ(rx.desc[i + 2].hi >> 32,
			 TCP_HEADERS + SEGMENTS * MSS - 2048);
		CHECK_EQ(rx.buffer[i + 2][0], i + 1);
	}
}

void add_transmit_cases(void)
{
	ktap_add(writes_back_only_rs, 0, "tx.writes_back_only_rs");
	ktap_add(write_back_waits, 0, "tx.write_back_waits");
	ktap_add(lag_shows_early_reuse, 0, "tx.lag_shows_early_reuse");
	ktap_add(pads_and_tags, 0, "tx.pads_and_tags");
	ktap_add(segments, 0, "tx.segments");
	ktap_add(stops_when_empty, MODEL_LINK_LOST, "tx.no_link_holds_queue");
	ktap_add(stops_when_empty, MODEL_PAUSED, "tx.pause_holds_queue");
	ktap_add(hang_has_a_cure, MODEL_HANG_QUEUES, "tx.hung_queue");
	ktap_add(hang_has_a_cure, MODEL_HANG_PORT, "tx.hung_port");
	ktap_add(slow_link, 0, "tx.slow_link");
	ktap_add(sink_verdicts, 0, "sink.verdicts");
	ktap_add(reset_drops_link, 0, "port.reset_drops_link");
	ktap_add(rsc_chains_interleave, 0, "rx.rsc_chains_interleave");
}
