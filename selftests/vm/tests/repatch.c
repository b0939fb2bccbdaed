// SPDX-License-Identifier: GPL-2.0
/* In the guest: set and remove a breakpoint in code that another CPU runs, as
 * the kernel does to patch its text. Counts those that trap after removal.
 */
#include <cpuid.h>
#include <err.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/mman.h>
#include <time.h>

#define INT3		0xcc
#define NOP		0x90
#define RET		0xc3
#define SECONDS		5
#define MAX_DELAY	4096

static atomic_uchar *code;
static atomic_ulong laps, traps;

static void count_trap(int number)
{
	traps++;
}

static void *run_code(void *unused)
{
	unsigned int eax, ebx, ecx, edx;

	for (;; laps++) {
		/* x86 sees another CPU's change of code once it serialises. */
		__get_cpuid(0, &eax, &ebx, &ecx, &edx);
		((void (*)(void))code)();
	}
	return NULL;
}

/* Returns once the other CPU has run a lap that began after the call. */
static void await_lap(void)
{
	unsigned long start = laps;

	while (laps - start < 2)
		;
}

static unsigned int still_traps(void)
{
	unsigned long before;

	await_lap();
	before = traps;
	await_lap();
	return traps != before;
}

int main(void)
{
	unsigned int stale = 0;
	pthread_t runner;
	time_t end;

	code = mmap(NULL, 2, PROT_READ | PROT_WRITE | PROT_EXEC,
		    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (code == MAP_FAILED)
		err(1, "cannot map a page of code");
	code[0] = INT3;
	code[1] = RET;
	signal(SIGTRAP, count_trap);
	if (pthread_create(&runner, NULL, run_code, NULL))
		errx(1, "cannot start a thread");
	if (!still_traps())
		errx(1, "a breakpoint that is set does not trap");

	end = time(NULL) + SECONDS;
	for (unsigned int round = 0; time(NULL) < end; round++) {
		code[0] = INT3;
		/* Sweep the removal across the other CPU's translation. */
		for (unsigned int i = round * 61 % MAX_DELAY; i; i--)
			atomic_load(&laps);
		code[0] = NOP;
		stale += still_traps();
	}

	printf("%u stale\n", stale);
	return 0;
}
