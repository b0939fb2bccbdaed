// SPDX-License-Identifier: GPL-2.0
#include "stream.h"

#include "model.h"
#include "prog.h"

/* How many of the newest numbers have their arrivals counted */
#define HISTORY		65536
#define SEND_BATCH	64
#define QUIET_MS	20

struct stream *stream_open(struct endpoint *from, struct endpoint *to)
{
	struct stream *stream = case_alloc(sizeof(*stream));
	static unsigned int serial;

	*stream = (struct stream){
		.from = from, .to = to,
		.min_len = FRAME_MIN, .max_len = ETH_FRAME_LEN, .len_step = 37,
		.flows = 16, .burst = 32,
		.id = serial++ % MODEL_SOURCE_STREAM,
		.arrivals = case_alloc(HISTORY),
		.buffers = case_alloc(SEND_BATCH * FRAME_MAX),
	};
	return stream;
}

void stream_lengths(struct stream *stream, unsigned int min, unsigned int max)
{
	stream->min_len = min;
	stream->max_len = max;
}

static unsigned int length_of(const struct stream *stream, __u32 number)
{
	unsigned int range = stream->max_len - stream->min_len + 1;
	unsigned int inward = (__u64)(number / 2) * stream->len_step % range;

	return number % 2 ? stream->max_len - inward : stream->min_len + inward;
}

static unsigned int build(const struct stream *stream, __u32 number,
			  __u8 *frame)
{
	unsigned int len = length_of(stream, number);

	frame_build(frame, len, stream->id, number, number % stream->flows);
	return len;
}

/* Returns how many of the next @count frames the endpoint took. */
static unsigned int send_batch(struct stream *stream, unsigned int count)
{
	unsigned int copies = stream->from->copies, taken;
	struct iovec frames[SEND_BATCH];

	if (count > SEND_BATCH)
		count = SEND_BATCH;
	for (unsigned int i = 0; i < count; i++) {
		__u8 *frame = stream->buffers + i * FRAME_MAX;
		__u32 number = stream->next + i;
		unsigned int len = stream->prefix;

		if (len)
			frame_build(frame, len, 0, 0, number % stream->flows);
		len += build(stream, number, frame + len);
		frames[i] = (struct iovec){ frame, len + stream->suffix };
		stream->arrivals[number % HISTORY] = 0;
	}

	taken = stream->from->send(stream->from, frames, count);
	for (unsigned int i = 0; i < taken; i++)
		stream->sent_bytes += (frames[i].iov_len - stream->prefix -
				       stream->suffix) * copies;
	stream->next += taken;
	__atomic_add_fetch(&stream->sent, taken * copies, __ATOMIC_RELEASE);
	return taken;
}

/* Returns what is wrong with a frame, or NULL. */
static const char *judge(struct stream *stream, const __u8 *frame,
			 unsigned int len, const struct model_stamp *stamp)
{
	__u8 want[FRAME_MAX];

	if (len < FRAME_MIN || stamp->magic != MODEL_MAGIC ||
	    stamp->number >= stream->next)
		return "was never sent";
	if (len != build(stream, stamp->number, want))
		return "has the wrong length";
	if (stream->edited)
		frame_edit(want, len);
	if (memcmp(frame, want, len))
		return "is damaged";
	if (++stream->arrivals[stamp->number % HISTORY] >
	    stream->from->copies + stream->clones)
		return "is a duplicate";
	return NULL;
}

static bool receive_one(struct stream *stream, unsigned int timeout_ms)
{
	__u8 frame[FRAME_MAX];
	unsigned int len = stream->to->receive(stream->to, frame, timeout_ms);
	struct model_stamp stamp;
	const char *fault;

	if (!len)
		return false;

	/* A straggler. If it took a frame's place, that shows as a loss. */
	memcpy(&stamp, frame + MODEL_HEADERS, sizeof(stamp));
	if (stamp.magic == MODEL_MAGIC && stamp.stream != stream->id &&
	    stamp.check == model_stamp_check(&stamp))
		return true;

	stream->latest = stamp.number;
	fault = judge(stream, frame, len, &stamp);
	if (fault && !stream->bad)
		snprintf(stream->first_bad, sizeof(stream->first_bad),
			 "frame %u of %u bytes %s", stamp.number, len, fault);
	__atomic_add_fetch(fault ? &stream->bad : &stream->received, 1,
			   __ATOMIC_RELEASE);
	return true;
}

static void check_intact(const struct stream *stream)
{
	if (LIVE(stream->bad))
		fail("%s", stream->first_bad);
}

void stream_send(struct stream *stream, unsigned int count)
{
	struct waiter waiter = {};

	count = (count + stream->from->copies - 1) / stream->from->copies;
	while (count) {
		unsigned int taken = send_batch(stream, count);

		if (!taken && !keep_waiting(&waiter))
			fail("cannot send; %u frames are left", count);
		count -= taken;
	}
}

void stream_collect(struct stream *stream, __u64 total)
{
	while (stream->received < total) {
		if (!receive_one(stream, max_wait_ms()))
			fail("only %llu of %llu frames arrived",
			     stream->received, total);
		check_intact(stream);
	}
}

void stream_drain(struct stream *stream)
{
	while (receive_one(stream, 0))
		;
	check_intact(stream);
}

void stream_run(struct stream *stream, unsigned int count)
{
	__u64 end = stream->sent + count;
	__u64 lost_before = stream->sent - stream->received;

	while (stream->sent < end) {
		__u64 left = end - stream->sent;

		stream_send(stream, left < stream->burst ? left :
				    stream->burst);
		stream_collect(stream, stream->sent - lost_before);
	}
	stream_drain(stream);
}

void stream_sweep(struct stream *stream, unsigned int min, unsigned int max)
{
	unsigned int step = stream->len_step;
	unsigned int range = max - min + 1;

	/* Lengths move inward from both ends, starting at such a number. */
	stream->next += 2 * range - stream->next % (2 * range);
	stream->len_step = 1;
	stream_lengths(stream, min, max);
	stream_run(stream, range);
	stream->len_step = step;
}

static void *keep_sending(void *arg)
{
	struct stream *stream = arg;
	unsigned int copies = stream->from->copies;
	__u64 lost = stream->sent - stream->received;
	__u32 given_up = 0;

	while (!LIVE(stream->stopping)) {
		__u64 received = stream->received;

		if (received + lost >= stream->sent &&
		    !send_batch(stream, (stream->burst + copies - 1) / copies))
			sleep_ms(QUIET_MS);
		if (!receive_one(stream, QUIET_MS) && stream->lossy) {
			lost = stream->sent - received;
			given_up = stream->next;
		}
		/* Else every late frame would lengthen the queues for good. */
		if (stream->received > received && stream->latest < given_up)
			lost -= !!lost;
	}
	return NULL;
}

static void join_thread(void *arg)
{
	struct stream *stream = arg;

	__atomic_store_n(&stream->stopping, true, __ATOMIC_RELEASE);
	pthread_join(stream->thread, NULL);
}

void stream_start(struct stream *stream, enum stream_loss loss)
{
	stream->lossy = loss == LOSSY;
	stream->stopping = false;
	must_succeed(-pthread_create(&stream->thread, NULL, keep_sending,
				     stream), "start a thread");
	defer(join_thread, stream);
	stream_progress(stream, 1);
}

void stream_progress(struct stream *stream, unsigned int count)
{
	__u64 goal = LIVE(stream->received) + count;
	struct waiter waiter = {};

	while (LIVE(stream->received) < goal) {
		check_intact(stream);
		if (!keep_waiting(&waiter))
			fail("traffic has stopped: %llu frames sent, %llu back",
			     LIVE(stream->sent), LIVE(stream->received));
	}
}

void stream_stop(struct stream *stream)
{
	undo_now(stream);
	if (!stream->lossy)
		stream_collect(stream, stream->sent);
	stream_drain(stream);
}
