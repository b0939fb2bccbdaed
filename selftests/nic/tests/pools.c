// SPDX-License-Identifier: GPL-2.0
/* The switch between pools, and malicious driver detection on a Tx queue */
#include "user_driver.h"

#include <linux/if_ether.h>

#define SPARE_POOL	1
#define SPARE_QUEUE	(SPARE_POOL * 4 * BLOCK_SIZE_BYTES)

static const __u8 everyone[ETH_ALEN] = { [0 ... ETH_ALEN - 1] = 0xff };
static const __u8 stranger[MODEL_MIN_FRAME] = { 2, 0, 0, 0, 0, 0x77 };
static __u8 own[ETH_ALEN] = MODEL_ADDRESS_PREFIX;

void pools_enable(void)
{
	reg_write(MRQC, MRQC_32_POOLS);
	reg_write(MTQC, MTQC_32_POOLS);
	reg_write(VT_CTL, VT_CTL_ENABLE | VT_CTL_REPLICATE);
	reg_write(PFVFRE, BIT(0));
	reg_write(PFVFTE, BIT(0) | BIT(SPARE_POOL));
	reg_write(MPSAR, BIT(0));
	reg_write(PFVML2FLT, L2FLT_BROADCAST);
	reg_write(PFDTXGSWC, PFDTXGSWC_LOOPBACK);
}

static void set_up(void)
{
	user_setup();
	pools_enable();
	own[ETH_ALEN - 1] = nic;
	tx_context(MACLEN(ETH_HLEN), 0);
}

/* From here on, the ring's descriptors are those of another pool's queue. */
static void use_spare_pool(void)
{
	for (__u32 field = Q_BASE_LOW; field <= Q_LEN; field += 4)
		reg_write(TXQ(SPARE_QUEUE + field), reg_read(TXQ(field)));
	reg_write(TXQ(SPARE_QUEUE + Q_CTL), Q_CTL_ENABLE);
	CHECK(reg_read(TXQ(SPARE_QUEUE + Q_CTL)) & Q_CTL_ENABLE);
}

static void send_to(__u32 queue, const __u8 *address, unsigned int len)
{
	__u8 frame[2048] = {};

	memcpy(frame, address, ETH_ALEN);
	tx_put(frame, len, TXD_EOP | TXD_RS | TXD_CC | paylen(len));
	reg_write(TXQ(queue + Q_TAIL), tx.tail);
}

static unsigned int length_in(unsigned int slot)
{
	return (__u16)(rx.desc[slot].hi >> 32);
}

static void sender_is_spared(long unused)
{
	set_up();
	rx_arm(4);
	send_to(0, everyone, 60);
	CHECK_EQ(counted().tx_wire, 1);
	/* A frame to the sender's own address goes nowhere. */
	send_to(0, own, 60);
	CHECK_EQ(counted().tx_wire, 1);
	CHECK_EQ(counted().tx_local, 1);
	CHECK_EQ(counted().rx_delivered, 0);

	reg_write(PFVMTXSW, BIT(0));
	send_to(0, everyone, 60);
	send_to(0, own, 60);
	CHECK_EQ(counted().rx_delivered, 2);
}

static void spare_pool_is_not(long unused)
{
	static const __u8 group[ETH_ALEN] = { 1, 0, 0x5e, 0, 0, 9 };

	set_up();
	use_spare_pool();
	rx_arm(4);
	send_to(SPARE_QUEUE, stranger, 60);
	CHECK_EQ(counted().rx_delivered, 0);
	send_to(SPARE_QUEUE, everyone, 60);
	/* No pool has asked for this one, so the default pool gets it. */
	send_to(SPARE_QUEUE, group, 60);
	model_inject(nic, stranger, sizeof(stranger));
	CHECK_EQ(counted().tx_wire, 3);
	CHECK_EQ(counted().rx_delivered, 3);
	for (int slot = 0; slot < 3; slot++)
		CHECK_EQ(rx.desc[slot].hi & RXD_LB, slot < 2 ? RXD_LB : 0);

	reg_write(PFDTXGSWC, 0);
	send_to(SPARE_QUEUE, own, 60);
	CHECK_EQ(counted().tx_wire, 4);
	CHECK_EQ(counted().rx_delivered, 3);
}

static void any_length_is_switched(long unused)
{
	set_up();
	use_spare_pool();
	rx_arm(4);
	send_to(SPARE_QUEUE, own, 17);
	send_to(SPARE_QUEUE, own, 2000);
	CHECK_EQ(length_in(0), 17);
	CHECK_EQ(length_in(1), 2000);

	reg_write(RXQ(Q_CTL), Q_CTL_ENABLE | RXDCTL_RLPML_EN | 1999);
	send_to(SPARE_QUEUE, own, 2000);
	CHECK_EQ(counted().rx_oversize,
		 device_id() == ID_X540 || device_id() == ID_X550);
}

static void full_buffer_stops_tx(long unused)
{
	set_up();
	use_spare_pool();
	reg_write(FCRTH, 1024);
	send_to(SPARE_QUEUE, own, 900);
	send_to(SPARE_QUEUE, stranger, 60);
	CHECK_EQ(counted().tx_wire, 1);
	send_to(SPARE_QUEUE, own, 900);
	send_to(SPARE_QUEUE, stranger, 60);
	CHECK_EQ(counted().tx_waiting, 1);

	reg_write(PFQDE, PFQDE_WRITE | PFQDE_DROP);
	CHECK_EQ(counted().rx_no_desc, 2);
	WAIT_EQ(counted().tx_wire, 2);
}

static void closed_pool_is_idle(long unused)
{
	set_up();
	rx_arm(4);
	reg_write(PFVFTE, 0);
	reg_write(PFVFRE, 0);
	send_to(0, stranger, 60);
	model_inject(nic, stranger, sizeof(stranger));
	CHECK_EQ(counted().tx_waiting, 1);
	CHECK_EQ(counted().rx_filtered, 1);
	reg_write(PFVFTE, BIT(0));
	CHECK_EQ(counted().tx_wire, 1);
}

/* Only an X550 has the detection. */
static void check_queue_is_held(__u32 cause)
{
	bool held = device_id() == ID_X550;

	CHECK_EQ(reg_read(WQBR_TX), held);
	CHECK_EQ(reg_read(LVMMC_TX), held ? cause : 0);
	CHECK_EQ(reg_read(LVMMC_TX), 0);
	CHECK_EQ(reg_read(LMVM_TX), held ? LMVM_PF : 0);
	CHECK_EQ(reg_read(EICR) & EICR_MAILBOX, held ? EICR_MAILBOX : 0);
	CHECK_EQ(counted().violations, held || cause != LVMMC_TX_SETUP);
	reg_write(TXQ(Q_CTL), Q_CTL_ENABLE);
	CHECK_EQ(reg_read(TXQ(Q_CTL)), held ? 0 : Q_CTL_ENABLE);

	reg_write(WQBR_TX, BIT(0));
	reg_write(TXQ(Q_CTL), 0);
	model_clear(nic);
	tx_start();
	tx_context(MACLEN(ETH_HLEN), 0);
	send_to(0, stranger, 60);
	CHECK_EQ(counted().tx_wire, 1);
}

static void watch_for(enum model_violation kind)
{
	set_up();
	reg_write(DMATXCTL,
		  reg_read(DMATXCTL) | DMATXCTL_MDP_EN | DMATXCTL_MBINTEN);
	model_set(nic, MODEL_PROVOKE, BIT(kind));
}

static void malicious_frame(long unused)
{
	watch_for(MODEL_BAD_CONTEXT);
	tx_frame(60, TXD_RS);
	send_to(0, stranger, 60);
	CHECK_EQ(counted().tx_wire, device_id() != ID_X550);
	check_queue_is_held(LVMMC_DESC_TYPE);
}

static void malicious_setup(long unused)
{
	watch_for(MODEL_BAD_RING);
	reg_write(TXQ(Q_LEN), reg_read(TXQ(Q_LEN)));
	check_queue_is_held(LVMMC_TX_SETUP);
}

void add_pool_cases(void)
{
	ktap_add(sender_is_spared, 0, "pools.sender_is_spared");
	ktap_add(spare_pool_is_not, 0, "pools.spare_pool_is_not");
	ktap_add(any_length_is_switched, 0, "pools.any_length_is_switched");
	ktap_add(full_buffer_stops_tx, 0, "pools.full_buffer_stops_tx");
	ktap_add(closed_pool_is_idle, 0, "pools.closed_pool_is_idle");
	ktap_add(malicious_frame, 0, "pools.malicious_frame");
	ktap_add(malicious_setup, 0, "pools.malicious_setup");
}
