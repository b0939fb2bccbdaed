// SPDX-License-Identifier: GPL-2.0
/* Runs the NIC and the driver's poll in turns, and measures the poll. */
#include <signal.h>
#include <stdio.h>
#include <time.h>
#include <ucontext.h>
#include <x86intrin.h>

#include "runner.h"

#define WARM_UP_FRAMES	(32 * BENCH_RING)
#define SETTLE_SAMPLES	4
#define TRAP_FLAG	0x100

static struct bench *bench;
static unsigned int burst;
static __u64 polled, allocations, steps;

/* A sample has enough polls to include the work that only some polls do. */
static unsigned int polls_in_sample(void)
{
	return burst == BENCH_BUDGET ? BENCH_RING / burst : BENCH_BUDGET;
}

/* Full polls mean overload, in which the NIC fills all that it is given. */
static void prepare(bool cold)
{
	if (bench->between)
		bench->between();
	nic_run(burst == BENCH_BUDGET ? BENCH_RING : burst, cold);
}

static void account(int frames)
{
	if (frames != burst)
		errx(1, "a poll took %d frames, not %u", frames, burst);
	polled += frames;
}

/* Waits for all that came before, stores included. */
static inline __u64 ticks(void)
{
	__u64 now;

	_mm_mfence();
	_mm_lfence();
	now = __rdtsc();
	_mm_lfence();
	return now;
}

static __attribute__((noipa)) __u64 ticks_of(int (*call)(void), int *result)
{
	__u64 start = ticks();

	*result = call();
	return ticks() - start;
}

static int nothing(void)
{
	return 0;
}

/* Needs the core's whole width, so a busy SMT sibling slows it down. */
static __attribute__((aligned(64))) int probe(void)
{
	for (int i = 0; i < 128; i++)
		asm volatile(".rept 46; nop; .endr");
	return 0;
}

static double nanoseconds(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC_RAW, &now);
	return now.tv_sec * 1e9 + now.tv_nsec;
}

struct sample {
	__u64 polls;	/* the ticks of the polls */
	__u64 clock;	/* those of reading the clock as often */
	__u64 probes;	/* those of a probe after each */
};

static struct sample take_sample(bool cold)
{
	struct sample sample = {};
	int frames;

	for (unsigned int i = 0; i < polls_in_sample(); i++) {
		prepare(cold);
		sample.polls += ticks_of(bench->poll, &frames);
		account(frames);
		sample.clock += ticks_of(nothing, &frames);
		sample.probes += ticks_of(probe, &frames);
	}
	return sample;
}

/* Prints each sample's nanoseconds for a poll, the clock and a probe. */
void measure_time(bool cold, unsigned int milliseconds)
{
	static struct sample samples[1 << 14];
	double start, scale;
	unsigned int n = 0;
	__u64 first;

	for (int i = 0; i < SETTLE_SAMPLES; i++)
		take_sample(cold);

	start = nanoseconds();
	first = ticks();
	do {
		samples[n++] = take_sample(cold);
	} while (n < sizeof(samples) / sizeof(*samples) &&
		 nanoseconds() - start < milliseconds * 1e6);
	scale = (nanoseconds() - start) / (ticks() - first) / polls_in_sample();

	for (unsigned int i = 0; i < n; i++)
		printf("%s %.2f %.2f %.2f\n", cold ? "cold" : "warm",
		       samples[i].polls * scale, samples[i].clock * scale,
		       samples[i].probes * scale);
}

/* An instruction with a REP prefix traps once for each repetition. */
static void count_step(int signal, siginfo_t *info, void *context)
{
	greg_t at = ((ucontext_t *)context)->uc_mcontext.gregs[REG_RIP];
	static greg_t last;

	steps += at != last;
	last = at;
}

static __attribute__((noipa)) int step_through(int (*call)(void))
{
	int result;

	__writeeflags(__readeflags() | TRAP_FLAG);
	result = call();
	__writeeflags(__readeflags() & ~TRAP_FLAG);
	return result;
}

/* Prints the instructions for a frame, counted by single steps. */
void measure_instructions(void)
{
	struct sigaction action = {
		.sa_sigaction = count_step,
		.sa_flags = SA_SIGINFO,
	};
	unsigned int polls = polls_in_sample() / 4;

	sigaction(SIGTRAP, &action, NULL);
	for (unsigned int i = 0; i < polls; i++) {
		prepare(false);
		account(step_through(bench->poll));
	}
	printf("instructions %.1f\n", (double)steps / (polls * burst));
}

static void poll_until(unsigned int frames)
{
	while (polled < frames) {
		prepare(false);
		account(bench->poll());
	}
}

/* Timers run only here, so that they take no work from a timed poll. */
void measure_warm_up(struct bench *ready, unsigned int frames)
{
	bench = ready;
	burst = frames;
	poll_until(WARM_UP_FRAMES / 2);
	if (bench->expire)
		bench->expire();
	poll_until(WARM_UP_FRAMES);
	allocations = bench->allocations;
}

/* Empties the rings, and fails unless the driver did all its work. */
void measure_finish(void)
{
	if (bench->allocations != allocations)
		errx(1, "the polls called a stand-in allocator %llu times",
		     bench->allocations - allocations);

	for (int i = 0; i < 2 * BENCH_RING / BENCH_BUDGET; i++) {
		polled += bench->poll();
		nic_run(0, false);
	}
	if (polled != nic_received())
		errx(1, "%llu frames arrived, and the polls took %llu",
		     nic_received(), polled);
	if (bench->misread)
		errx(1, "the program could not parse %llu frames",
		     bench->misread);
	nic_check_all_sent();
}
