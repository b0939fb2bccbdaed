// SPDX-License-Identifier: GPL-2.0
#include "inject.h"

#include <spawn.h>
#include <sys/wait.h>

#include "lib/file.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define FAIL_NTH	"/proc/thread-self/fail-nth"
/* The kernel counts this down with each failure. */
#define TIMES		1000000000L
/*
 * Enough to reach the driver from an allocator, through vmalloc() or page_pool.
 * Deeper calls would only make the same call of the driver's fail again.
 */
#define SLAB_DEPTH	7
#define PAGE_DEPTH	10

static const struct injector {
	const char *folder;
	unsigned int faults;
} injectors[] = {
	{ "failslab", FAULT_SLAB },
	{ "fail_page_alloc", FAULT_PAGE },
	{ "fail_function",
	  FAULT_POOL | FAULT_DMA_MAP | FAULT_DMA_SG | FAULT_DMA_ALLOC },
};

static const struct function {
	const char *name;
	enum fault fault;
	const char *result;
} functions[] = {
	{ "page_pool_alloc_pages", FAULT_POOL, "0" },
	{ "dma_map_page_attrs", FAULT_DMA_MAP, "0xffffffffffffffff" },
	{ "dma_map_sg_attrs", FAULT_DMA_SG, "0" },
	{ "dma_alloc_attrs", FAULT_DMA_ALLOC, "0" },
};

static unsigned int selected;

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
}

static void set_text(const char *folder, const char *file, const char *text)
{
	must_succeed(file_try_write(text, DEBUGFS "%s/%s", folder, file),
		     "write %s to %s/%s", text, folder, file);
}

static void set(const char *folder, const char *file, unsigned long value)
{
	char text[32];

	snprintf(text, sizeof(text), "%lu", value);
	set_text(folder, file, text);
}

static unsigned long section(const char *name)
{
	char text[32];

	must_succeed(file_try_read(text, sizeof(text),
				   "/sys/module/ixgbe/sections/%s", name),
		     "find the driver's %s", name);
	return strtoul(text, NULL, 0);
}

/* An allocator that is not @wanted gets an empty range of callers. */
static void aim_at_driver(const char *folder, bool wanted, int depth)
{
	unsigned long start = section(".text"), end = section(".exit.text");

	CHECK(start < end);
	set(folder, "require-start", start);
	set(folder, "require-end", wanted ? end : start);
	set(folder, "stacktrace-depth", depth);
	set(folder, "ignore-gfp-wait", 0);
}

static void add_function(const struct function *function)
{
	char folder[64];

	snprintf(folder, sizeof(folder), "fail_function/%s", function->name);
	set_text("fail_function", "inject", function->name);
	set_text(folder, "retval", function->result);
}

static void disarm(void *unused)
{
	inject_nth_end();
	inject_percent(0);
	set_text("fail_function", "inject", "\n");
}

void inject_select(unsigned int faults)
{
	if (access(DEBUGFS "fail_function", F_OK))
		skip("needs the debug kernel");
	if (access("/sys/module/injectable", F_OK))
		module_load("injectable", NULL);

	selected = faults;
	defer(disarm, NULL);
	for (int i = 0; i < ARRAY_SIZE(injectors); i++) {
		set(injectors[i].folder, "verbose", 0);
		set(injectors[i].folder, "times", TIMES);
	}
	aim_at_driver("failslab", faults & FAULT_SLAB, SLAB_DEPTH);
	aim_at_driver("fail_page_alloc", faults & FAULT_PAGE, PAGE_DEPTH);
	set("fail_page_alloc", "min-order", 0);
	set("fail_page_alloc", "ignore-gfp-highmem", 0);
	for (int i = 0; i < ARRAY_SIZE(functions); i++)
		if (faults & functions[i].fault)
			add_function(&functions[i]);
}

void inject_percent(unsigned int percent)
{
	for (int i = 0; i < ARRAY_SIZE(injectors); i++)
		if (selected & injectors[i].faults)
			set(injectors[i].folder, "probability", percent);
}

long inject_count(void)
{
	long count = 0;

	for (int i = 0; i < ARRAY_SIZE(injectors); i++)
		count += TIMES - file_number(DEBUGFS "%s/times",
					     injectors[i].folder);
	return count;
}

void inject_nth(unsigned int nth)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", nth);
	must_succeed(file_try_write(text, FAIL_NTH), "write " FAIL_NTH);
}

bool inject_nth_end(void)
{
	bool came = !file_number(FAIL_NTH);

	inject_nth(0);
	return came;
}
