// SPDX-License-Identifier: GPL-2.0
/* The model's flow control */
#include "user_driver.h"

static void send_one(void)
{
	tx_frame(60, TXD_RS);
	tx_kick();
}

static void obeyed_only_if_enabled(long unused)
{
	user_setup();
	model_set(nic, MODEL_PAUSED, 1);
	send_one();
	CHECK_EQ(counted().sink_good, 1);
	CHECK_EQ(reg_read(LXOFFRXCNT), 0);

	reg_write(MFLCN, MFLCN_OBEY_PAUSE);
	send_one();
	CHECK_GE(reg_read(LXOFFRXCNT), 1);
	WAIT_FOR(reg_read(LXOFFRXCNT));
	CHECK_EQ(reg_read(TFCS), 0xfe);
	CHECK_EQ(counted().tx_waiting, 1);

	model_set(nic, MODEL_PAUSED, 0);
	CHECK_EQ(reg_read(LXONRXCNT), 1);
	CHECK_EQ(reg_read(TFCS), 0xff);
	WAIT_EQ(counted().sink_good, 2);
}

/* 65535 quanta are 335 ms at 100 Mb/s. */
static void one_frame_runs_out(long unused)
{
	__u64 start;

	user_setup();
	model_set(nic, MODEL_LINK_MBPS, 100);
	WAIT_FOR(reg_read(LINKS) & LINKS_UP);
	reg_write(MFLCN, MFLCN_OBEY_PAUSE);
	start = now_ms();
	model_inject_pause(nic, 0xffff);
	send_one();
	WAIT_EQ(counted().sink_good, 1);
	CHECK_GE(now_ms() - start, 334);
	CHECK_EQ(reg_read(LXOFFRXCNT), 1);
	CHECK_EQ(counted().rx_filtered, 1);
}

/* What a frame of 992 bytes takes of the packet buffer */
#define ROOM	1024

static void set_marks(__u32 xon)
{
	reg_write(FCTTV, 0xffff);
	reg_write(FCRTL, 2 * ROOM | xon);
	reg_write(FCRTH, 4 * ROOM | FCRTH_ENABLE);
	reg_write(FCCFG, FCCFG_SEND_PAUSE);
}

static void sent_between_marks(long xon)
{
	static const __u8 frame[992];

	user_setup();
	set_marks(xon ? FCRTL_XONE : 0);
	for (int i = 1; i <= 6; i++) {
		model_inject(nic, frame, sizeof(frame));
		CHECK_EQ(reg_read(LXOFFTXC), i == 5);
	}
	for (int left = 5; left >= 0; left--) {
		rx_arm(1);
		CHECK_EQ(reg_read(LXONTXC), xon && left == 2);
	}
}

static void source_obeys(long pace)
{
	user_setup();
	set_marks(FCRTL_XONE);
	model_start(nic, &(struct model_source){
		.pace = pace, .obeys_pause = true, .len = 992,
		.count = 40, .burst = 40, .interval_us = 1000000,
	});
	WAIT_EQ(counted().rx_pauses, 1);
	sleep_ms(20);
	CHECK_EQ(counted().rx_wire, 5);
	rx_arm(2);
	CHECK_EQ(counted().rx_wire, 5);
	rx_arm(1);
	WAIT_EQ(counted().rx_wire, 8);
	rx_arm(37);
	WAIT_EQ(counted().rx_delivered, 40);
}

void add_pause_cases(void)
{
	ktap_add(obeyed_only_if_enabled, 0, "pause.obeyed_only_if_enabled");
	ktap_add(one_frame_runs_out, 0, "pause.one_frame_runs_out");
	ktap_add(sent_between_marks, true, "pause.sent_between_marks");
	ktap_add(sent_between_marks, false, "pause.no_xon_unless_enabled");
	ktap_add(source_obeys, MODEL_PACE_TIMED, "pause.timed_source_obeys");
	ktap_add(source_obeys, MODEL_PACE_LINE, "pause.line_source_obeys");
}
