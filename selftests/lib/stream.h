/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Numbered frames from one endpoint to another, compared byte by byte. They go
 * in bursts, each when the last has arrived, so that no ring overflows however
 * slow the machine is.
 */
#ifndef SELFTESTS_STREAM_H
#define SELFTESTS_STREAM_H

#include <pthread.h>

#include "wire.h"

struct stream {
	struct endpoint *from, *to;

	/* Change these only while no frame is under way. */
	unsigned int min_len, max_len;	/* [60, 1514], from both ends inward */
	unsigned int len_step;		/* [37] */
	unsigned int prefix;		/* bytes in front, to be cut off */
	unsigned int suffix;		/* the same at the end */
	unsigned int clones;		/* made of each frame on its way */
	unsigned int flows;		/* [16] */
	unsigned int burst;		/* [32] */
	bool edited;			/* frames are edited on their way */

	__u64 sent;			/* counting each copy */
	__u64 sent_bytes;		/* without prefix and suffix */
	__u64 received;			/* intact, and not too often */
	__u64 bad;			/* damaged, foreign or duplicate */

	/* private: */
	char first_bad[128];
	__u16 id;
	__u32 next, latest;
	__u8 *arrivals;
	__u8 *buffers;
	pthread_t thread;
	bool stopping, lossy;
};

/* Lasts until the case ends. @to may be NULL if nothing is to be received. */
struct stream *stream_open(struct endpoint *from, struct endpoint *to);
void stream_lengths(struct stream *stream, unsigned int min, unsigned int max);

/* Send @count frames; all must arrive, once and intact. */
void stream_run(struct stream *stream, unsigned int count);
/* The same, with one frame of each length from @min to @max. */
void stream_sweep(struct stream *stream, unsigned int min, unsigned int max);

/* Send without waiting for anything to arrive. */
void stream_send(struct stream *stream, unsigned int count);
/* Receive until @total frames have arrived since the stream was opened. */
void stream_collect(struct stream *stream, __u64 total);
/* Take what has arrived already; it must be intact. */
void stream_drain(struct stream *stream);

enum stream_loss { LOSSLESS, LOSSY };

/* Keep sending from a thread. Returns when frames are arriving. */
void stream_start(struct stream *stream, enum stream_loss loss);
/* Wait until @count more frames have arrived. */
void stream_progress(struct stream *stream, unsigned int count);
/* Nothing may have been damaged nor, if the stream is lossless, lost. */
void stream_stop(struct stream *stream);

#endif
