// SPDX-License-Identifier: GPL-2.0
/* Runs an image that timing/image.py has made of the kernel, a module and the
 * glue. The arguments are its file, its address, and the addresses of the
 * per-CPU data and of glue_start().
 */
#include <asm/prctl.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include "runner.h"

#define STACK_WORDS	256
#define CPU_SECONDS	30

static const struct bench *running;
static unsigned long start, size;

/* timing/measure.py puts names to the addresses. */
static void report_fault(int signal, siginfo_t *info, void *context)
{
	greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
	unsigned long *stack = (unsigned long *)registers[REG_RSP];

	fprintf(stderr, "%s%s at @%llx, address %p\n", running->log,
		strsignal(signal), registers[REG_RIP], info->si_addr);
	for (int i = 0; i < STACK_WORDS; i++)
		if (stack[i] - start < size)
			fprintf(stderr, "  on the stack: @%lx\n", stack[i]);
	_exit(1);
}

/* A lock that nothing will release shows as the timer's signal. */
static void catch_faults(void)
{
	static const int signals[] = {
		SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGTRAP, SIGPROF,
	};
	struct itimerval limit = { .it_value.tv_sec = CPU_SECONDS };
	struct sigaction action = {
		.sa_sigaction = report_fault,
		.sa_flags = SA_SIGINFO,
	};

	for (int i = 0; i < sizeof(signals) / sizeof(*signals); i++)
		sigaction(signals[i], &action, NULL);
	setitimer(ITIMER_PROF, &limit, NULL);
}

static void load(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status;
	void *image;

	if (fd < 0 || fstat(fd, &status))
		err(1, "%s", path);

	size = status.st_size;
	image = map_huge((void *)start, size);
	if (read(fd, image, size) != size)
		err(1, "cannot read %s", path);
	if (mprotect(image, size, PROT_READ | PROT_WRITE | PROT_EXEC))
		err(1, "this host forbids memory that is both code and data");
	close(fd);
}

void driver_start(struct bench *bench, char **arguments)
{
	void (*glue_start)(struct bench *bench, unsigned long percpu);
	unsigned long percpu;

	for (int i = 0; i < 4; i++)
		if (!arguments[i])
			errx(1, "give an image and three addresses");
	start = strtoul(arguments[1], NULL, 0);
	percpu = strtoul(arguments[2], NULL, 0);
	glue_start = (void *)strtoul(arguments[3], NULL, 0);

	load(arguments[0]);
	if (syscall(SYS_arch_prctl, ARCH_SET_GS, percpu))
		err(1, "cannot set the GS base");
	running = bench;
	catch_faults();
	glue_start(bench, percpu);
}
