// SPDX-License-Identifier: GPL-2.0
/* Another program that forwards a case's frames */
#include <signal.h>
#include <sys/wait.h>

#include "bench.h"

struct child {
	pid_t pid;
	int stop_signal;
};

static void stop(void *arg)
{
	const struct child *child = arg;

	kill(child->pid, child->stop_signal);
	waitpid(child->pid, NULL, 0);
}

static FILE *start(const char *command, int stop_signal)
{
	struct child *child = case_alloc(sizeof(*child));
	int input[2], output[2];

	must(pipe(input), "pipe");
	must(pipe(output), "pipe");
	*child = (struct child){ must(fork(), "fork"), stop_signal };
	if (!child->pid) {
		dup2(input[0], STDIN_FILENO);
		dup2(output[1], STDOUT_FILENO);
		execl("/bin/sh", "sh", "-c", command, NULL);
		_exit(127);
	}
	defer(stop, child);
	close(output[1]);
	return fdopen(output[0], "r");
}

void child_start(const char *command, const char *ready, int stop_signal)
{
	FILE *output = start(command, stop_signal);
	char line[256];

	while (fgets(line, sizeof(line), output)) {
		if (strstr(line, ready))
			return;
		context("its last line: %s", line);
	}
	fail("this ended before it forwarded: %s", command);
}
