/* SPDX-License-Identifier: GPL-2.0 */
/* Maps frames for a Tx ring, and remembers what to undo when they have left.
 *
 * Work is done in bursts of at most BULK_BURST buffers. A bulk_tx_map_*() call
 * makes a burst, and the driver writes a descriptor for each of its
 * bulk_tx_segs(). Whenever it asks the hardware for a completion it takes a
 * bulk_tx_fence(), and passes that to bulk_tx_release() once it has come.
 *
 * The driver serialises all calls on one ring, with BHs off.
 */
#ifndef _BULK_TX_H_
#define _BULK_TX_H_

#include <linux/u64_stats_sync.h>

#include <bulk/copy.h>
#include <bulk/pool.h>
#include <bulk/tier.h>

/* Also the most pages whose IOVA comes from the IOMMU's per-CPU cache. */
#define BULK_BURST		32

/* The most descriptors to take from a socket at once. */
#define BULK_XSK_DESCS		128U

/* The first counters of a Tx ring; the driver appends its own. */
enum bulk_tx_stat {
	BULK_TX_RETAINED = BULK_TIER_RETAINED,
	BULK_TX_DIRECT = BULK_TIER_DIRECT,
	BULK_TX_COPY = BULK_TIER_COPY,
	BULK_TX_SG,
	BULK_TX_SINGLE,
	BULK_TX_SG_BATCHES,
	BULK_TX_PADDED,
	/* Why a frame was not taken. */
	BULK_TX_RING_FULL,
	BULK_TX_MAP_FAILED,
	BULK_TX_BAD_FRAME,
	BULK_TX_STATS,
};

/**
 * struct bulk_seg - what one descriptor has to say
 * @addr: DMA address
 * @len: bytes at @addr, never 0
 * @rest: bytes of the frame in later segments; 0 ends the frame. Valid only in
 *	a burst that has more segments than frames.
 */
struct bulk_seg {
	dma_addr_t addr;
	u32 len;
	u32 rest;
};

/**
 * struct bulk_part - a frame, or what one buffer has of it
 * @buf: the buffer
 * @data: the part
 * @len: its length, never 0
 * @rest: bytes of the frame in later parts
 * @shared: bulk_buf_senders() has been set for @buf
 */
struct bulk_part {
	struct bulk_buf buf;
	void *data;
	u32 len;
	u16 rest;
	u16 shared;
};

/**
 * struct bulk_source - where buffers that have not left the driver are from
 * @pool: their pool, whose NAPI is the caller
 * @shared: each has bulk_buf_senders() set, and the last sender returns it
 * @odd: a frame may have a length that the ring does not take
 * @extra: the parts that are not a frame's first
 */
struct bulk_source {
	struct bulk_pool *pool;
	bool shared;
	bool odd;
	u16 extra;
};

/**
 * struct bulk_tx_fence - everything mapped up to some moment
 * @sqes: &bulk_tx.head at that moment
 * @copy: the copy area's head at that moment
 */
struct bulk_tx_fence {
	u32 sqes;
	u32 copy;
};

/**
 * struct bulk_burst - the burst mapped last
 * @segs: entries used in @seg
 * @frames: its frames
 * @refusal: the counter that explains why no more frames were taken
 * @start: all that was mapped before it
 * @pos: ring index of its first descriptor
 * @flags: the mechanisms in force
 * @window: see bulk_tier()
 * @held: the last arena that the burst has taken a reference to
 * @in_tier: frames by enum bulk_tier
 * @padded: frames that were too short
 * @deferred: buffers that wait for the DMA API
 * @pages: pages that those touch
 * @deferred_seg: their indexes in @seg
 * @seg: the segments
 * @part: the parts of an xdp_frame
 *
 * The members from @start to @deferred_seg are for a burst whose frames each
 * choose their own tier.
 */
struct bulk_burst {
	u32 segs;
	u32 frames;
	enum bulk_tx_stat refusal;

	struct bulk_tx_fence start;
	u32 pos;
	u32 flags;
	struct bulk_window window;
	struct bulk_arena *held;
	u8 in_tier[BULK_TIER_API + 1];
	u8 padded;
	u8 deferred;
	u16 pages;
	u8 deferred_seg[BULK_BURST];
	struct bulk_seg seg[BULK_BURST];
	struct bulk_part part[BULK_BURST];
};

struct bulk_sqe;

/**
 * struct bulk_tx - the mapping state of one Tx ring
 * @bdev: the device
 * @stats: the ring's counters, by enum bulk_tx_stat
 * @min_len: shorter frames are padded
 * @max_len: longer frames are refused
 * @sqes: ring of send queue elements, which say what to undo
 * @head: next entry of @sqes to fill, free-running
 * @tail: oldest entry of @sqes, free-running
 * @mask: entries in @sqes, less 1
 * @bufs: buffers of Rx queues in flight
 * @frames: frames in flight
 * @sg: buffers mapped through the DMA API
 * @copy: the copy tier's area
 * @burst: the burst mapped last
 * @xsk_descs: room for what is taken from a socket
 *
 * A burst uses @bufs, @frames and @sg from the index of its first descriptor
 * on. It has no more of them than descriptors, so bursts never overlap; the
 * arrays have BULK_BURST spare entries, so that a burst need not wrap.
 */
struct bulk_tx {
	const struct bulk_dev *bdev;
	u64_stats_t *stats;
	u32 min_len;
	u32 max_len;

	struct bulk_sqe *sqes;
	u32 head;
	u32 tail;
	u32 mask;
	struct bulk_buf *bufs;
	struct xdp_frame **frames;
	struct scatterlist *sg;
	struct bulk_copy copy;

	struct bulk_burst burst;
	struct xdp_desc xsk_descs[BULK_XSK_DESCS];
};

/**
 * struct bulk_tx_params - what a driver says of a Tx ring
 * @bdev: the device
 * @stats: the ring's counters, by enum bulk_tx_stat
 * @ring_size: its descriptors
 * @min_len: shorter frames are padded
 * @max_len: longer frames are refused
 * @node: NUMA node to prefer
 */
struct bulk_tx_params {
	const struct bulk_dev *bdev;
	u64_stats_t *stats;
	u32 ring_size;
	u32 min_len;
	u32 max_len;
	int node;
};

int bulk_tx_create(struct bulk_tx *tx, const struct bulk_tx_params *params);
void bulk_tx_destroy(struct bulk_tx *tx);
void bulk_tx_show(const struct bulk_tx *tx, struct seq_file *seq);

u32 bulk_tx_map_frames(struct bulk_tx *tx, struct xdp_frame **frames, u32 n,
		       u32 pos, u32 room);
u32 bulk_tx_map_parts(struct bulk_tx *tx, const struct bulk_source *from,
		      const struct bulk_part *parts, u32 n, u32 pos, u32 room);
void bulk_tx_add_bufs(struct bulk_tx *tx, const struct bulk_source *from,
		      u32 pos, u32 n);
const struct xdp_desc *bulk_tx_take_xsk(struct bulk_tx *tx,
					struct xsk_buff_pool *xsk, u32 *n);
void bulk_tx_add_xsk(struct bulk_tx *tx, struct xsk_buff_pool *xsk, u32 n);
u32 bulk_tx_map_xsk(struct bulk_tx *tx, struct xsk_buff_pool *xsk,
		    const struct xdp_desc *desc, u32 descs, u32 len);

bool bulk_tx_holds(struct bulk_tx *tx, const struct bulk_pool *pool);
void bulk_tx_release(struct bulk_tx *tx, struct bulk_tx_fence fence);

static inline const struct bulk_dev *bulk_tx_dev(const struct bulk_tx *tx)
{
	return tx->bdev;
}

static inline u64_stats_t *bulk_tx_stats(const struct bulk_tx *tx)
{
	return tx->stats;
}

static inline void bulk_tx_set_stats(struct bulk_tx *tx, u64_stats_t *stats)
{
	tx->stats = stats;
}

/* Where to record the buffers of a burst that starts at ring index @pos. */
static inline struct bulk_buf *bulk_tx_bufs(struct bulk_tx *tx, u32 pos)
{
	return &tx->bufs[pos];
}

/* The segments of the last burst, and how many they are. */
static inline const struct bulk_seg *bulk_tx_segs(const struct bulk_tx *tx)
{
	return tx->burst.seg;
}

static inline u32 bulk_tx_nr_segs(const struct bulk_tx *tx)
{
	return tx->burst.segs;
}

static inline u32 bulk_tx_nr_frames(const struct bulk_tx *tx)
{
	return tx->burst.frames;
}

/* The counter that explains why the last burst took no frame. */
static inline enum bulk_tx_stat bulk_tx_refusal(const struct bulk_tx *tx)
{
	return tx->burst.refusal;
}

/* What bulk_tier() can know of the buffers of @pool. */
static inline enum bulk_memory bulk_tx_memory(const struct bulk_tx *tx,
					      const struct bulk_pool *pool)
{
	if (pool->bdev == tx->bdev)
		return BULK_MEM_OWN;

	return pool->arena_bufs &&
	       bulk_dev_may_read(tx->bdev, bulk_dev_readers(pool->bdev)) ?
	       BULK_MEM_MAYBE_ARENA : BULK_MEM_FOREIGN;
}

/* The address of a part for the device that has received it. */
static inline dma_addr_t bulk_part_addr(const struct bulk_part *part)
{
	return part->buf.dma + (part->data - part->buf.va);
}

/* How many parts the frame that starts with @part has. */
static inline u32 bulk_frame_parts(const struct bulk_part *part)
{
	u32 n = 1;

	while (unlikely(part++->rest))
		n++;
	return n;
}

/* How many frames end among @n parts. */
static inline u32 bulk_parts_frames(const struct bulk_part *part, u32 n)
{
	u32 frames = 0;

	while (n--)
		frames += !part++->rest;
	return frames;
}

/* For a retained frame, when bulk_dev_need_sync(). Under swiotlb this is what
 * publishes a program's edits. The direction is narrower than the mapping's.
 */
static inline void bulk_tx_sync(struct bulk_tx *tx, dma_addr_t addr, u32 len)
{
	dma_sync_single_for_device(tx->bdev->dev, addr, len, DMA_TO_DEVICE);
}

static inline struct bulk_tx_fence bulk_tx_fence(const struct bulk_tx *tx)
{
	return (struct bulk_tx_fence){ tx->head, tx->copy.ring.head };
}

/* A measure of what was mapped before @fence and is not released yet, or 0. */
static inline u32 bulk_tx_pending(const struct bulk_tx *tx,
				  struct bulk_tx_fence fence)
{
	u32 left = fence.sqes - tx->tail;

	return left <= tx->head - tx->tail ? left : 0;
}

#endif
