// SPDX-License-Identifier: GPL-2.0
/*
 * The X550's clock, with nanoseconds in one word and seconds in the next
 * (8.2.2.21.9, 8.2.2.21.10), and the timestamp that it appends to received
 * frames (7.1.6.2). That one's byte order follows the stock driver.
 */
#include "nic.h"

u64 systime_now(const struct nic *n)
{
	s64 ns = now_ns() - n->systime_zero;

	return ns / NANOSECONDS_PER_SECOND << 32 | ns % NANOSECONDS_PER_SECOND;
}

/* Reading SYSTIMR holds the time in the other two registers. */
void systime_latch(struct nic *n)
{
	u64 time = systime_now(n);

	reg_set(n, SYSTIML, time);
	reg_set(n, SYSTIMH, time >> 32);
}

/* SYSTIMH has been written. */
void systime_set(struct nic *n)
{
	n->systime_zero = now_ns() - reg(n, SYSTIML) -
			  reg(n, SYSTIMH) * NANOSECONDS_PER_SECOND;
}

/* One bit is for untagged frames, and one for each priority (8.2.2.21.3). */
bool systime_stamps(const struct nic *n, const struct packet *p)
{
	u32 on = TSYNCRXCTL_ENABLE | TSYNCRXCTL_ALL;

	if (p->tagged)
		on |= BIT(TSYNCRXCTL_PRIORITY_SHIFT + (p->data[ETH_HLEN] >> 5));
	else
		on |= TSYNCRXCTL_IN_FRAME;

	return n->card->mac == MAC_X550 &&
	       (reg(n, TSYNCRXCTL) & (on | TSYNCRXCTL_TYPE)) == on;
}
