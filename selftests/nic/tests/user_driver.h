/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Drives $NETIF's registers and its first pair of queues from user space, so
 * that a test can do what no sound driver would.
 */
#ifndef SELFTESTS_USER_DRIVER_H
#define SELFTESTS_USER_DRIVER_H

#include "lib/ktap.h"
#include "lib/model.h"
#include "nic/qemu/iov_regs.h"
#include "nic/qemu/regs.h"

#define BIT_ULL(nr)	(1ULL << (nr))
#define ID_X540		0x1528
#define ID_X550		0x1563
#define SLOTS		64
#define RXQ(field)	(RX_BLOCKS_LOW + (field))
#define TXQ(field)	(TX_BLOCKS + (field))
#define MACLEN(len)	((len) << 9)

struct desc {
	__u64 lo;
	__u64 hi;
};

struct user_ring {
	struct desc *desc;
	__u8 *buffer[SLOTS];
	unsigned int tail;
};

extern struct user_ring rx, tx;
extern int nic;

/*
 * Starts a case: a freshly reset port with link, a promiscuous receiver with
 * 2 KB buffers but none armed, and a transmitter that ends in the sink.
 */
void user_setup(void);

__u32 reg_read(__u32 offset);
void reg_write(__u32 offset, __u32 value);
void config_write(unsigned int offset, __u16 value);
__u16 device_id(void);
struct model_counters counted(void);

/* Gives the port @count more Rx buffers. */
void rx_arm(unsigned int count);

/* Enables the Tx queue, empty; user_setup() has done that once. */
void tx_start(void);
/* Each fills the next Tx slot; tx_kick() writes the tail. */
struct desc *tx_put(const void *data, unsigned int len, __u64 bits);
struct desc *tx_frame(unsigned int len, __u64 bits);
void tx_context(__u64 lo, __u64 hi);
void tx_kick(void);

static inline __u64 paylen(__u64 len)
{
	return len << TXD_PAYLEN_SHIFT;
}

/* Turns on 32 pools and their switch. The first pair of queues is pool 0's. */
void pools_enable(void);

void add_pause_cases(void);
void add_pool_cases(void);
void add_violation_cases(void);
void add_receive_cases(void);
void add_transmit_cases(void);

#endif
