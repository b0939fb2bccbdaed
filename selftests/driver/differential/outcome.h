/* SPDX-License-Identifier: GPL-2.0 */
/* What a driver made of an input, and what it may make of it. */
#ifndef DIFFERENTIAL_OUTCOME_H
#define DIFFERENTIAL_OUTCOME_H

#include "input.h"

/* Those that do not apply to an input are 0. */
enum trait {
	ATTACH_ERRNO,

	PROGRAM_RUNS, HELPER_FAILURES, EXCEPTIONS,
	/* How many frames came out at each place */
	AT_STACK, AT_VETH, AT_XSK, SENT_BY_NETIF, SENT_BY_PEER,
	LENGTH, BYTES,
	/* Of an skb */
	META_LEN, META_BYTES, VLAN_TAG, RX_QUEUE, RX_HASH,
	IP_SUMMED, CSUM_LEVEL, HEADROOM, TAILROOM, LINEAR_LEN, TRUESIZE,
	/* In the link's statistics, where the stack adds what it cannot use */
	RX_DROPPED,
	/* What a UDP socket could read, and whether it should have */
	DATAGRAM_LEN, DATAGRAM_BYTES, BAD_UDP_CHECKSUM,

	DATAGRAMS_HELD,
	MEMORY_KB,

	/* The link's other loss counters */
	RX_MISSED, RX_ERRORS, TX_DROPPED, TX_ERRORS,
	/* What ethtool and ip show, and how often the card disagrees */
	CHANNELS, RING_SIZE, MTU, SENDS_PAUSE, RX_USECS, FEATURES, HAS_PROGRAM,
	REGISTERS_AMISS,

	/* Of a step, and of the socket's calls after it */
	STEP_ERRNO, SEND_ERRNO, RECEIVE_ERRNO,
	/* Of a burst; the second are in no counter of the link or the socket */
	FRAMES_LOST, LOST_UNCOUNTED,
	/* While nothing comes */
	IDLE_VECTORS, IDLE_INTERRUPTS, IDLE_SOFTIRQS,
	TRAITS
};

struct outcome {
	bool ran;	/* not after a program was refused */
	long trait[TRAITS];
};

struct range {
	long least, most;
};

struct expectation {
	struct range trait[TRAITS];
	__u64 reasons;	/* a bit for each intended difference that applies */
};

/* Stock's outcome, changed by the intended differences */
struct expectation expect(const struct input *input,
			  const struct outcome *stock);
/* The reason for a bit of @reasons; NULL past the last. */
const char *intended_reason(unsigned int bit);
/* Whether one driver may log @message though the other does not */
bool intended_message(enum driver driver, const char *message);

const char *trait_name(enum trait trait);
bool outcome_meets(const struct outcome *ours, const struct expectation *want);
void outcome_show(const struct outcome *stock, const struct outcome *ours,
		  const struct expectation *want);

#endif
