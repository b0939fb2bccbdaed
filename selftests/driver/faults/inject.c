// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <spawn.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "lib/file.h"

#define FAILSLAB	"/sys/kernel/debug/failslab/"
#define FAIL_PAGE	"/sys/kernel/debug/fail_page_alloc/"
#define FAIL_CALLS	"/sys/module/fail_calls/parameters/"
#define THIS_THREAD	"/proc/thread-self/"
/* The kernel counts this down with each failure. */
#define TIMES		1000000000L
/*
 * Enough to reach the driver from an allocator, through vmalloc() or page_pool.
 * Deeper calls would only make the same call of the driver's fail again.
 */
#define SLAB_DEPTH	7
#define PAGE_DEPTH	10
#define ARENA_ORDER	9

/* The selected allocator's settings; NULL if functions are selected. */
static const char *allocator;

static void module_unload(void *module)
{
	must(syscall(SYS_delete_module, module, 0), "unload %s",
	     (char *)module);
}

void module_load(const char *module, const char *parameter)
{
	char *argv[4] = { "modprobe", (char *)module, (char *)parameter };
	int status;
	pid_t pid;

	must_succeed(-posix_spawnp(&pid, argv[0], NULL, NULL, argv, environ),
		     "run modprobe");
	must(waitpid(pid, &status, 0), "wait for modprobe");
	if (status)
		fail("modprobe %s failed", module);
	defer(module_unload, (void *)module);
}

static void set(const char *folder, const char *file, unsigned long value)
{
	char text[32];

	snprintf(text, sizeof(text), "%lu", value);
	must_succeed(file_try_write(text, "%s%s", folder, file),
		     "write %s to %s%s", text, folder, file);
}

static unsigned long section(const char *name)
{
	char text[32];

	must_succeed(file_try_read(text, sizeof(text),
				   "/sys/module/ixgbe/sections/%s", name),
		     "find the driver's %s", name);
	return strtoul(text, NULL, 0);
}

/* One that is not @wanted gets an empty range of callers. */
static void aim_at_driver(const char *folder, bool wanted, int depth)
{
	unsigned long start = section(".text"), end = section(".exit.text");

	CHECK(start < end);
	set(folder, "require-start", start);
	set(folder, "require-end", wanted ? end : start);
	set(folder, "stacktrace-depth", depth);
	set(folder, "ignore-gfp-wait", 0);
	set(folder, "verbose", 0);
	set(folder, "times", TIMES);
}

static void disarm(void *unused)
{
	inject_nth(0);
	inject_percent(0);
}

void inject_select(unsigned int faults)
{
	char parameter[32];

	if (access(FAILSLAB, F_OK))
		skip("needs the debug kernel");

	if (faults & FAULT_FUNCTIONS) {
		CHECK_EQ(faults & ~FAULT_FUNCTIONS, 0);
		allocator = NULL;
		snprintf(parameter, sizeof(parameter), "functions=%u", faults);
		module_load("fail_calls", parameter);
		return;
	}

	allocator = faults == FAULT_SLAB ? FAILSLAB : FAIL_PAGE;
	aim_at_driver(FAILSLAB, faults == FAULT_SLAB, SLAB_DEPTH);
	aim_at_driver(FAIL_PAGE, faults != FAULT_SLAB, PAGE_DEPTH);
	set(FAIL_PAGE, "min-order", faults == FAULT_ARENA ? ARENA_ORDER : 0);
	set(FAIL_PAGE, "ignore-gfp-highmem", 0);
	defer(disarm, NULL);
}

void inject_percent(unsigned int percent)
{
	if (allocator)
		set(allocator, "probability", percent);
	else
		set(FAIL_CALLS, "percent", percent);
}

long inject_count(void)
{
	if (allocator)
		return TIMES - file_number("%stimes", allocator);
	return file_number(FAIL_CALLS "failed");
}

void inject_nth(unsigned int nth)
{
	if (allocator)
		set(THIS_THREAD, "fail-nth", nth);
	else
		set(FAIL_CALLS, "nth", nth);
}

bool inject_nth_end(void)
{
	long left = file_number(allocator ? THIS_THREAD "fail-nth" :
					    FAIL_CALLS "nth");

	inject_nth(0);
	return !left;
}
