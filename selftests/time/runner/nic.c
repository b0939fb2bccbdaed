// SPDX-License-Identifier: GPL-2.0
/* The software NIC. It runs between polls, knows the rings only from the
 * registers, and checks each frame that it sends.
 */
#include <assert.h>
#include <immintrin.h>
#include <string.h>

#include "runner.h"

/* Each queue has a block of registers, with the same layout for Rx and Tx. */
#define RX_BLOCK	0x1000
#define TX_BLOCK	0x6000
#define TX_QUEUES	128

struct queue {
	__u64 base;
	__u32 bytes, dca, head, srrctl, tail, unused[3], control, unused2[3];
	__u64 head_write_back;
};

static_assert(sizeof(struct queue) == 0x40, "a block has gaps");

#define QUEUE_ENABLE	0x02000000

struct descriptor {
	__u64 address;
	__u32 command, status;
};

#define TX_LENGTH	0xffff
#define TX_EOP		0x01000000
#define TX_RS		0x08000000
#define TX_DD		1

/* IPv4 and UDP; done, whole, and with both checksums checked. */
#define RX_PACKET_TYPE	0x210
#define RX_STATUS	0x73

static const struct bench *bench;
static struct queue *rx, *tx[TX_QUEUES];
static unsigned int tx_queues;
/* The numbers of the next frame to arrive, and of the next that may leave. */
static __u64 received, expected;

static void *dma(__u64 address, size_t size)
{
	if (!address || address > BENCH_RAM_SIZE - size)
		errx(1, "DMA to %#llx, which is not memory", address);
	return bench->ram + address;
}

static unsigned int ring_size(const struct queue *queue)
{
	return queue->bytes / sizeof(struct descriptor);
}

/* Returns the next descriptor that the driver has handed over, or NULL. */
static struct descriptor *take(struct queue *queue)
{
	struct descriptor *ring = dma(queue->base, queue->bytes);
	__u32 head = queue->head;

	if (queue->tail >= ring_size(queue))
		errx(1, "the tail %u is outside its ring", queue->tail);
	if (head == queue->tail)
		return NULL;

	queue->head = head + 1 == ring_size(queue) ? 0 : head + 1;
	return &ring[head];
}

/* The lines that one run has written. A flush must come after the last write,
 * or the CPU's prefetchers bring the line back.
 */
static void *written[8 * BENCH_RING];
static unsigned int writes;

static void wrote(void *line)
{
	if (writes == sizeof(written) / sizeof(*written))
		errx(1, "the driver uses more descriptors than expected");
	written[writes++] = line;
}

static __attribute__((target("clflushopt"))) void flush_written(void)
{
	_mm_mfence();
	for (unsigned int i = 0; i < writes; i++) {
		if (__builtin_cpu_supports("clflushopt"))
			_mm_clflushopt(written[i]);
		else
			_mm_clflush(written[i]);
	}
}

static void skip_dropped(void)
{
	while (expected < received && !frame_is_sent(bench->program, expected))
		expected++;
}

static void check_frame(const struct descriptor *desc)
{
	char want[FRAME_LEN];

	skip_dropped();
	if (expected == received)
		errx(1, "a frame left that should not have");
	if ((desc->command & (TX_EOP | TX_LENGTH)) != (TX_EOP | FRAME_LEN))
		errx(1, "frame %llu left with the wrong length", expected);

	frame_sent(want, bench->program, expected);
	if (memcmp(dma(desc->address, FRAME_LEN), want, FRAME_LEN))
		errx(1, "frame %llu was lost, damaged or overtaken", expected);
	expected++;
}

static void transmit(struct queue *queue)
{
	struct descriptor *desc;

	while ((desc = take(queue))) {
		check_frame(desc);
		if (desc->command & TX_RS) {
			desc->status = TX_DD;
			wrote(desc);
		}
	}
}

static void receive(unsigned int frames)
{
	struct descriptor *desc;

	while (frames-- && (desc = take(rx))) {
		void *buffer = dma(desc->address, FRAME_LEN);

		frame_received(buffer, received++);
		*desc = (struct descriptor){
			RX_PACKET_TYPE, RX_STATUS, FRAME_LEN
		};
		wrote(buffer);
		wrote(buffer + FRAME_LEN - 1);
		wrote(desc);
	}
}

/* Sends all that waits, and receives up to @frames. */
void nic_run(unsigned int frames, bool cold)
{
	writes = 0;
	for (unsigned int i = 0; i < tx_queues; i++)
		transmit(tx[i]);
	receive(frames);
	if (cold)
		flush_written();
}

__u64 nic_received(void)
{
	return received;
}

void nic_check_all_sent(void)
{
	skip_dropped();
	if (expected != received)
		errx(1, "frame %llu of %llu never left", expected, received);
}

void nic_start(const struct bench *ready)
{
	struct queue *queue = ready->bar[ready->ports - 1] + TX_BLOCK;

	bench = ready;
	rx = bench->bar[0] + RX_BLOCK;
	if (!(rx->control & QUEUE_ENABLE) || ring_size(rx) != BENCH_RING)
		errx(1, "Rx queue 0 is not running with %d descriptors",
		     BENCH_RING);

	for (int i = 0; i < TX_QUEUES; i++, queue++) {
		if (!(queue->control & QUEUE_ENABLE))
			continue;
		if (queue->head_write_back)
			errx(1, "the software NIC has no head write-back");
		tx[tx_queues++] = queue;
	}
}
