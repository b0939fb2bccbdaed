// SPDX-License-Identifier: GPL-2.0
/*
 * The last program of a boot of the debug kernel. It unloads the driver, checks
 * that nothing of it is left and that the checkers were still awake, and saves
 * the driver's line counts.
 */
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>

#include "lib/driver.h"
#include "lib/file.h"

#define DEBUGFS		"/sys/kernel/debug/"
#define KMEMLEAK	DEBUGFS "kmemleak"
/* kmemleak reports no object that is younger. */
#define LEAK_AGE_MS	5000

static unsigned int saved;

static void unload(void)
{
	if (access(KMEMLEAK, F_OK))
		skip("needs the debug kernel");
	driver_file(DRIVER_BULK);
	driver_unload();
}

static void check_empty(const char *path)
{
	FILE *file = fopen(path, "re");
	unsigned int lines = 0;
	char line[256];

	must(file ? 0 : -1, "open %s", path);
	while (lines < 200 && fgets(line, sizeof(line), file)) {
		printf("# %s", line);
		lines++;
	}
	fclose(file);
	CHECK_EQ(lines, 0);
}

static void dma_mappings(long unused)
{
	char disabled[8];

	unload();
	must_succeed(file_try_read(disabled, sizeof(disabled),
				   DEBUGFS "dma-api/disabled"), "read a flag");
	CHECK_CONTAINS(disabled, "N");
	CHECK_EQ(file_number(DEBUGFS "dma-api/error_count"), 0);
	check_empty(DEBUGFS "dma-api/dump");
}

/* The first scan only takes checksums, by which the second knows the idle. */
static void memory_leaks(long unused)
{
	unload();
	must_succeed(file_try_write("scan", KMEMLEAK), "scan for leaks");
	sleep_ms(LEAK_AGE_MS);
	must_succeed(file_try_write("scan", KMEMLEAK), "scan for leaks");
	check_empty(KMEMLEAK);
}

/* lockdep turns itself off without a warning when one of its tables fills. */
static void lock_checker(long unused)
{
	static char text[8192];
	const char *line;

	unload();
	must_succeed(file_try_read(text, sizeof(text), "/proc/lockdep_stats"),
		     "read lockdep's state");
	line = strstr(text, "debug_locks:");
	CHECK(line);
	CHECK_EQ(atoi(strchr(line, ':') + 1), 1);
}

static void copy(const char *from, const char *to)
{
	int in = case_fd(must(open(from, O_RDONLY), "open %s", from));
	int out = case_fd(must(creat(to, 0644), "create %s", to));
	static char data[1 << 16];
	long len;

	while ((len = must(read(in, data, sizeof(data)), "read %s", from)))
		CHECK_EQ(write(out, data, len), len);
}

/* .../obj/ixgbe/rx/poll.gcda becomes /out/ixgbe-rx-poll.gcda. */
static int save(const char *path, const struct stat *st, int type,
		struct FTW *at)
{
	const char *objects = strstr(path, "/obj/");
	char name[PATH_MAX], *slash;

	if (type != FTW_F || !objects || !strstr(path + at->base, ".gcda"))
		return 0;
	snprintf(name, sizeof(name), "/out/%s", objects + strlen("/obj/"));
	while ((slash = strchr(name + strlen("/out/"), '/')))
		*slash = '-';
	copy(path, name);
	saved++;
	return 0;
}

static void line_counts(long unused)
{
	unload();
	must(nftw(DEBUGFS "gcov", save, 16, FTW_PHYS), "list the line counts");
	CHECK(saved);
}

int main(int argc, char **argv)
{
	ktap_add(dma_mappings, 0, "dma_mappings");
	ktap_add(memory_leaks, 0, "memory_leaks");
	ktap_add(lock_checker, 0, "lockdep");
	ktap_add(line_counts, 0, "line_counts");
	return ktap_run(argc, argv);
}
