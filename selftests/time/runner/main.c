// SPDX-License-Identifier: GPL-2.0
/* usage: run-module|run-dpdk PROGRAM BURST MILLISECONDS [DRIVER'S ARGUMENT...]
 *
 * Times one driver for so long with warm memory and again with cold, and prints
 * the samples. With 0 milliseconds it counts instructions instead.
 */
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "runner.h"

static const char *const programs[] = {
	[PROGRAM_DROP] = "drop",
	[PROGRAM_DROP_READ] = "drop-read",
	[PROGRAM_TX] = "tx",
	[PROGRAM_TX_REWRITE] = "tx-rewrite",
	[PROGRAM_REDIRECT] = "redirect",
	[PROGRAM_REDIRECT_REWRITE] = "redirect-rewrite",
	[PROGRAM_MIXED] = "mixed",
	[PROGRAM_XSK_DROP] = "xsk-drop",
	[PROGRAM_XSK_READ] = "xsk-read",
	[PROGRAM_XSK_ECHO] = "xsk-echo",
};

void *map_huge(void *address, size_t size)
{
	int flags = MAP_PRIVATE | MAP_ANONYMOUS;
	uintptr_t start;

	start = (uintptr_t)mmap(address, size + HUGE_PAGE,
				PROT_READ | PROT_WRITE,
				flags | (address ? MAP_FIXED_NOREPLACE : 0),
				-1, 0);
	if (start == (uintptr_t)MAP_FAILED)
		err(1, "cannot map %zu MB", size >> 20);

	address = (void *)((start + HUGE_PAGE - 1) & -HUGE_PAGE);
	/* timing/cpu.py decides whether a run may do without them. */
	madvise(address, size, MADV_HUGEPAGE);
	return address;
}

static enum program find_program(const char *name)
{
	for (int i = 0; i < PROGRAMS; i++)
		if (!strcmp(name, programs[i]))
			return i;
	errx(1, "there is no program \"%s\"", name);
}

static void stay_on_this_cpu(void)
{
	cpu_set_t set;

	CPU_ZERO(&set);
	CPU_SET(sched_getcpu(), &set);
	if (sched_setaffinity(0, sizeof(set), &set))
		err(1, "sched_setaffinity");
}

int main(int argc, char **argv)
{
	static struct bench bench;
	int burst, milliseconds;

	if (argc < 4)
		errx(1, "give a program, a burst and a time");
	bench.program = find_program(argv[1]);
	burst = atoi(argv[2]);
	milliseconds = atoi(argv[3]);
	if (burst < 1 || burst > BENCH_BUDGET || milliseconds < 0)
		errx(1, "the burst or the time is out of range");

	stay_on_this_cpu();
	bench.ports = 1 + (bench.program == PROGRAM_REDIRECT ||
			   bench.program == PROGRAM_REDIRECT_REWRITE);
	bench.ram = map_huge(NULL, BENCH_RAM_SIZE);
	for (int i = 0; i < bench.ports; i++)
		bench.bar[i] = map_huge(NULL, BENCH_BAR_SIZE);

	driver_start(&bench, argv + 4);
	nic_start(&bench);
	measure_warm_up(&bench, burst);
	if (milliseconds) {
		measure_time(false, milliseconds);
		measure_time(true, milliseconds);
	} else {
		measure_instructions();
	}
	measure_finish();
	return 0;
}
