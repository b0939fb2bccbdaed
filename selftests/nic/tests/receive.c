// SPDX-License-Identifier: GPL-2.0
/* The model's receiver, its interrupts, and the frame source */
#include "user_driver.h"

#include <linux/if_ether.h>
#include <linux/pci_regs.h>

#define MSIX_CONTROL	0x72

/* Sends at once, whether the port is ready or not. */
static void blast(struct model_source source)
{
	source.count = source.count ?: 1;
	source.pace = MODEL_PACE_TIMED;
	source.burst = source.count;
	source.interval_us = 1;
	model_start(nic, &source);
}

#define BLAST(...)	blast((struct model_source){ __VA_ARGS__ })

static unsigned int length_of(int slot)
{
	return rx.desc[slot].hi >> 32 & 0xffff;
}

static void buffer_size_counts_kb(long unused)
{
	user_setup();
	reg_write(SRRCTL_ALIAS, SRRCTL_ONE_BUFFER | 1);
	rx_arm(4);
	BLAST(.count = 2, .len = 1024, .len_max = 1025);
	CHECK_EQ(length_of(0), 1024);
	CHECK(rx.desc[0].hi & RXD_EOP);
	CHECK_EQ(rx.desc[1].hi, 1024ULL << 32 | RXD_DD);
	CHECK_EQ(length_of(2), 1);
	CHECK(rx.desc[2].hi & RXD_EOP);
	CHECK_EQ(rx.desc[3].hi, 0);
}

static void frame_size_limit(long unused)
{
	user_setup();
	rx_arm(32);
	reg_write(MAXFRS, 9018 << 16);
	BLAST(.count = 2, .len = 1514, .len_max = 1515);
	BLAST(.count = 2, .len = 1518, .len_max = 1519, .vlan = 5);
	reg_write(HLREG0, reg_read(HLREG0) | HLREG0_JUMBO);
	BLAST(.count = 2, .len = 9014, .len_max = 9015);
	CHECK_EQ(counted().rx_bytes, 1514 + 1518 + 9014);
	CHECK_EQ(counted().rx_oversize, 3);
	CHECK_EQ(reg_read(ROC), 3);
	CHECK_EQ(reg_read(ROC), 0);

	reg_write(MAXFRS, 1518 << 16);
	reg_write(FCTRL, FCTRL_STORE_BAD);
	BLAST(.len = 1515);
	CHECK(rx.desc[7].hi & RXD_RXE);
}

static void stripping(long unused)
{
	user_setup();
	rx_arm(3);
	BLAST(.len = 100, .vlan = 0x2005);
	CHECK_EQ(length_of(0), 100);
	CHECK(rx.desc[0].hi & RXD_VP);
	CHECK_EQ(rx.desc[0].hi >> 48, 0);
	reg_write(RXQ(Q_CTL), Q_CTL_ENABLE | RXDCTL_VME);
	BLAST(.len = 100, .vlan = 0x2005);
	CHECK_EQ(length_of(1), 96);
	CHECK_EQ(rx.desc[1].hi >> 48, 0x2005);
	CHECK(rx.desc[1].hi & RXD_VP);
	CHECK_EQ(rx.buffer[1][12], 0x08);
	reg_write(HLREG0, reg_read(HLREG0) & ~HLREG0_STRIP_CRC);
	BLAST(.len = 100);
	CHECK_EQ(length_of(2), 104);
}

static bool accepts(const char *mac, __u32 vlan)
{
	struct model_source source = { .vlan = vlan };
	__u64 before = counted().rx_delivered;

	if (mac)
		memcpy(source.dst_mac, mac, sizeof(source.dst_mac));
	blast(source);
	return counted().rx_delivered > before;
}

static void filters(long unused)
{
	const char *other = "\x02\x00\x00\x00\x00\x07";
	const char *group = "\x01\x00\x5e\x00\x10\x02";
	const char *everyone = "\xff\xff\xff\xff\xff\xff";

	user_setup();
	rx_arm(32);
	CHECK(accepts(other, 0) && accepts(group, 0));
	reg_write(FCTRL, 0);
	CHECK(accepts(NULL, 0) && accepts(NULL, 33));
	CHECK(!accepts(other, 0) && !accepts(group, 0));
	CHECK(!accepts(everyone, 0));

	reg_write(FCTRL, FCTRL_BROADCAST);
	reg_write(MCSTCTRL, MCSTCTRL_ENABLE);
	reg_write(MTA + 4, BIT(1));
	CHECK(accepts(everyone, 0) && accepts(group, 0));
	reg_write(VLNCTRL, VLNCTRL_FILTER);
	reg_write(VFTA + 4, BIT(1));
	CHECK(accepts(NULL, 33) && !accepts(NULL, 34));
}

/* The first of the test vectors that come with the RSS specification */
static void rss(long unused)
{
	static const __u32 key[] = {
		0xda565a6d, 0xc20e5b25, 0x3d256741, 0xb08fa343,
	};
	const struct model_source flow = {
		.src_ip = 0x420995bb, .dst_ip = 0xa18e6450,
		.src_port = 2794, .dst_port = 1766,
	};

	user_setup();
	rx_arm(3);
	for (int i = 0; i < ARRAY_SIZE(key); i++)
		reg_write(RSSRK + i * 4, key[i]);
	reg_write(RXCSUM, RXCSUM_PCSD);
	reg_write(MRQC, 1 | MRQC_IP4);
	blast(flow);
	CHECK_EQ(rx.desc[0].lo, 0x323e8fc2ULL << 32 | RXD_IP4 | RXD_UDP | 2);
	reg_write(MRQC, 1 | MRQC_IP4 | MRQC_UDP4);
	blast(flow);
	CHECK_EQ(rx.desc[1].lo, 0x51ccc178ULL << 32 | RXD_IP4 | RXD_UDP | 7);

	reg_write(RETA + 0x78, 1);
	blast(flow);
	CHECK_EQ(counted().rx_disabled, 1);
	CHECK_EQ(reg_read(QPRDC), 1);
}

static void error_bits(long unused)
{
	static const __u32 bits[] = { RXD_RXE, RXD_IPE, RXD_L4E };
	const __u64 any = RXD_RXE | RXD_IPE | RXD_L4E;

	user_setup();
	rx_arm(6);
	for (int i = 0; i < ARRAY_SIZE(bits); i++) {
		BLAST(.count = 2, .errors = BIT(i), .error_every = 2);
		CHECK_EQ(rx.desc[2 * i].hi & any, 0);
		CHECK_EQ(rx.desc[2 * i + 1].hi & any, bits[i]);
	}
}

/* Each of these frames takes 1 KB of the 82599's 512. */
static void empty_ring(long unused)
{
	user_setup();
	BLAST(.count = 515, .len = 961);
	CHECK_EQ(counted().rx_waiting, 512);
	CHECK_EQ(counted().rx_early, 512);
	CHECK_EQ(reg_read(MPC), 3);
	rx_arm(12);
	CHECK_EQ(counted().rx_delivered, 12);
	reg_write(CTRL, CTRL_RESET);
	CHECK_EQ(counted().rx_reset, 500);
	CHECK_EQ(counted().rx_unreaped, 12);
}

static void drop_en(long unused)
{
	user_setup();
	reg_write(RXQ(Q_SRRCTL), SRRCTL_ONE_BUFFER | SRRCTL_DROP_EN | 2);
	rx_arm(2);
	BLAST(.count = 5);
	CHECK_EQ(counted().rx_no_desc, 3);
	CHECK_EQ(model_register(nic, QPRDC), 3);
	CHECK_EQ(reg_read(QPRDC), 3);
}

static void inject_arp(void)
{
	static const __u8 frame[60] = { [12] = 0x08, 0x06 };

	model_inject(nic, frame, sizeof(frame));
}

static void type_filter(long unused)
{
	user_setup();
	rx_arm(2);
	reg_write(ETQF + 6 * 4, ETQF_ENABLE | ETH_P_ARP);
	inject_arp();
	CHECK_EQ(rx.desc[0].lo, RXD_ETQF | 6 << 4);
	reg_write(ETQS + 6 * 4, ETQS_ENABLE | 9 << 16);
	reg_write(RQSMR + 8, 3 << 8);
	inject_arp();
	BLAST();
	CHECK_EQ(reg_read(QPRDC + 3 * BLOCK_SIZE_BYTES), 1);
	CHECK_EQ(counted().rx_delivered, 2);
}

/* The ARP frame's queue is disabled, so nothing else would make it wait. */
static void head_of_line(long unused)
{
	user_setup();
	reg_write(ETQF, ETQF_ENABLE | ETH_P_ARP);
	reg_write(ETQS, ETQS_ENABLE | 1 << 16);
	BLAST();
	inject_arp();
	CHECK_EQ(counted().rx_waiting, 2);
	rx_arm(1);
	CHECK_EQ(counted().rx_waiting, 0);
	CHECK_EQ(counted().rx_disabled, 1);
}

/* The 82599 has no such limit. */
static void queue_limit(long unused)
{
	bool limited;

	user_setup();
	limited = device_id() == ID_X540 || device_id() == ID_X550;
	rx_arm(4);
	reg_write(RXQ(Q_CTL),
		  Q_CTL_ENABLE | RXDCTL_VME | RXDCTL_RLPML_EN | 100);
	BLAST(.len = 100);
	BLAST(.len = 104, .vlan = 5);
	CHECK_EQ(counted().rx_delivered, 2);
	BLAST(.len = 101);
	CHECK_EQ(counted().rx_oversize, limited);
	CHECK_EQ(reg_read(QPRDC), limited);
	CHECK_EQ(reg_read(ROC), 0);
}

static bool can_be_enabled(void)
{
	reg_write(RXQ(Q_CTL), Q_CTL_ENABLE);
	return reg_read(RXQ(Q_CTL)) & Q_CTL_ENABLE;
}

/* Only the X550 detects it. */
static void malicious_driver(long unused)
{
	user_setup();
	model_set(nic, MODEL_PROVOKE, BIT(MODEL_BAD_RING));
	reg_write(RDRXCTL, RDRXCTL_MDP_EN);
	reg_write(RXQ(Q_SRRCTL), reg_read(RXQ(Q_SRRCTL)));
	CHECK_EQ(reg_read(WQBR_RX), device_id() == ID_X550);
	CHECK_EQ(can_be_enabled(), device_id() != ID_X550);
	reg_write(WQBR_RX, BIT(0));
	CHECK(can_be_enabled());
}

static void table_needs_memory(long unused)
{
	user_setup();
	CHECK_EQ(reg_read(FDIRCTRL) & FDIRCTRL_DONE, 0);
	reg_write(FDIRCTRL, 1);
	CHECK(reg_read(FDIRCTRL) & FDIRCTRL_DONE);
}

/* At 100 Mb/s, a frame of 1226 bytes takes 100 us. */
static void line_rate(long unused)
{
	__u64 start;

	user_setup();
	model_set(nic, MODEL_LINK_MBPS, 100);
	WAIT_FOR(reg_read(LINKS) & LINKS_UP);
	start = now_ms();
	model_start(nic, &(struct model_source){
		.pace = MODEL_PACE_LINE, .count = 2001, .len = 1226,
	});
	CHECK(model_wait(nic, max_wait_ms()));
	CHECK_GE(now_ms() - start, 199);
	CHECK_EQ(counted().rx_waiting, 512 * 1024 / 1280);
	CHECK_EQ(reg_read(MPC), 2001 - counted().rx_waiting);
}

static void lossless_source_waits(long unused)
{
	struct model_stamp stamp = {};

	user_setup();
	model_set(nic, MODEL_LINK_LOST, 1);
	rx_arm(3);
	model_start(nic, &(struct model_source){
		.count = 9, .window_start = 2, .window_frames = 3,
	});
	CHECK_EQ(counted().rx_wire, 0);
	model_set(nic, MODEL_LINK_LOST, 0);
	CHECK_EQ(counted().rx_wire, 3);
	rx_arm(4);
	rx_arm(4);
	CHECK(!counted().source_running);
	CHECK_EQ(counted().rx_delivered, 9);
	CHECK_EQ(model_window().port[nic].rx_delivered, 4);
	CHECK_EQ(model_frame_check(rx.buffer[8], length_of(8),
				   &(struct model_sink){}, &stamp),
		 MODEL_FRAME_GOOD);
	CHECK_EQ(stamp.number, 8);
}

static void endless_source_rests(long unused)
{
	user_setup();
	reg_write(FCTRL, 0);
	model_start(nic, &(struct model_source){
		.pace = MODEL_PACE_OVERLOAD, .dst_mac = { 2 },
	});
	WAIT_FOR(counted().rx_filtered > 1024);
	CHECK_EQ(counted().rx_filtered % 1024, 0);
}

static void msix_off(void *unused)
{
	config_write(MSIX_CONTROL, 0);
}

static void interrupts(long unused)
{
	__u64 start;

	user_setup();
	/* Masked as a whole: the model counts messages that nobody gets. */
	config_write(MSIX_CONTROL,
		     PCI_MSIX_FLAGS_ENABLE | PCI_MSIX_FLAGS_MASKALL);
	defer(msix_off, NULL);
	reg_write(GPIE, GPIE_MSIX | GPIE_EIAME);
	reg_write(IVAR, IVAR_VALID | 40);
	reg_write(EIAM_EX + 4, BIT(8));
	reg_write(EIMS_EX + 4, BIT(8));
	rx_arm(2);
	BLAST(.count = 2);
	CHECK_EQ(counted().interrupts, 1);
	reg_write(EIMS_EX + 4, BIT(8));
	CHECK_EQ(counted().interrupts, 2);

	model_clear(nic);
	reg_write(EITR_LOW, EITR_INTERVAL);	/* just over 1 ms */
	reg_write(EIMS, BIT(0));
	start = now_ms();
	while (counted().interrupts < 10)
		for (int i = 0; i < 100; i++)
			reg_write(EICS, BIT(0));
	CHECK_LE(counted().interrupts, now_ms() - start + 3);
}

static void removal(long unused)
{
	user_setup();
	rx_arm(1);
	model_set(nic, MODEL_REMOVED, 1);
	CHECK_EQ(reg_read(STATUS), 0xffffffff);
	BLAST();
	tx_frame(60, TXD_RS);
	tx_kick();
	CHECK_EQ(rx.desc[0].hi, 0);
	CHECK_EQ(counted().tx_wire, 0);
	model_set(nic, MODEL_REMOVED, 0);
	CHECK_EQ(reg_read(RXCTRL), 0);
}

void add_receive_cases(void)
{
	ktap_add(buffer_size_counts_kb, 0, "rx.buffer_size_counts_kb");
	ktap_add(frame_size_limit, 0, "rx.frame_size_limit");
	ktap_add(stripping, 0, "rx.stripping");
	ktap_add(filters, 0, "rx.filters");
	ktap_add(rss, 0, "rx.rss");
	ktap_add(error_bits, 0, "rx.error_bits");
	ktap_add(empty_ring, 0, "rx.empty_ring");
	ktap_add(drop_en, 0, "rx.drop_en");
	ktap_add(type_filter, 0, "rx.type_filter");
	ktap_add(head_of_line, 0, "rx.head_of_line");
	ktap_add(queue_limit, 0, "card.queue_limit");
	ktap_add(malicious_driver, 0, "card.malicious_driver");
	ktap_add(table_needs_memory, 0, "rx.table_needs_memory");
	ktap_add(line_rate, 0, "source.line_rate");
	ktap_add(lossless_source_waits, 0, "source.lossless_waits");
	ktap_add(endless_source_rests, 0, "source.endless_rests");
	ktap_add(interrupts, 0, "port.interrupts");
	ktap_add(removal, 0, "port.removal");
}
