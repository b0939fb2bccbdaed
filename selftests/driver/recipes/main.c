// SPDX-License-Identifier: GPL-2.0
/* The manual's recipes, each run from the manual's own text. */
#include <arpa/inet.h>
#include <linux/filter.h>
#include <linux/if_packet.h>

#include "lib/tool.h"
#include "recipes.h"

#define MANUAL_MAX	16384
/* The guest's ethtool fills in a field of -X that Linux 6.1 wants to be 0. */
#define OLD_KERNEL \
	"ethtool() { [ $1 != -X ] || set -- \"$@\" xfrm none; " \
	"command ethtool \"$@\"; }\n"

/* The manual and the programs are built next to this one. */
static const char *built(const char *name)
{
	static char path[4096];
	int len = must(readlink("/proc/self/exe", path, 2048), "find itself");

	snprintf(memrchr(path, '/', len) + 1, 2048, "%s", name);
	return path;
}

static bool run(const char *flags, const char *commands)
{
	setenv("PORT", netif.name, 1);
	setenv("OTHER_PORT", peer.name, 1);
	must(chdir(built("bpf")), "enter the folder of the programs");
	return tool_succeeds((const char *[]){ "sh", flags, commands, NULL });
}

void shell(const char *commands)
{
	if (!run("-euc", commands))
		fail("these commands failed: %s", commands);
}

static void run_anyway(void *commands)
{
	run("-c", commands);
}

void shell_later(const char *commands)
{
	defer(run_anyway, (void *)commands);
}

static char *after(char *text, const char *mark)
{
	char *found = strstr(text, mark);

	if (!found)
		fail("the manual lacks \"%s\"", mark);
	return found + strlen(mark);
}

void recipe_apply(const char *title)
{
	char *text = case_alloc(MANUAL_MAX);
	char heading[80], *commands = case_alloc(MANUAL_MAX);

	must_succeed(file_try_read(text, MANUAL_MAX, "%s", built("recipes.md")),
		     "read the manual");
	snprintf(heading, sizeof(heading), "\n## %s", title);
	text = after(after(text, heading), "```sh\n");
	after(text, "```")[-3] = 0;
	snprintf(commands, MANUAL_MAX, "%s%s",
		 netdev_family_exists() ? "" : OLD_KERNEL, text);
	shell(commands);
}

int marked_open(int cpu)
{
	struct sock_filter code[] = {
		BPF_STMT(BPF_LD | BPF_B | BPF_ABS, 2 * ETH_ALEN - 1),
		BPF_JUMP(BPF_JMP | BPF_JEQ, MARK, 0, 3),
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, SKF_AD_OFF + SKF_AD_CPU),
		BPF_JUMP(BPF_JMP | BPF_JEQ, cpu, 0, cpu != ANY_CPU),
		BPF_STMT(BPF_RET, ETH_HLEN),
		BPF_STMT(BPF_RET, 0),
	};
	struct sock_fprog filter = { ARRAY_SIZE(code), code };
	struct sockaddr_ll address = {
		AF_PACKET, htons(ETH_P_ALL), netif.ifindex
	};
	int fd = case_fd(must(socket(AF_PACKET, SOCK_RAW, 0), "open a socket"));

	must(setsockopt(fd, SOL_SOCKET, SO_RCVBUFFORCE, &(int){ 1 << 22 },
			sizeof(int)), "enlarge the socket");
	must(setsockopt(fd, SOL_SOCKET, SO_ATTACH_FILTER, &filter,
			sizeof(filter)), "attach the filter");
	must(bind(fd, (void *)&address, sizeof(address)), "bind the socket");
	return fd;
}

unsigned int marked_take(int fd)
{
	unsigned int count = 0;

	while (recv(fd, NULL, 0, MSG_DONTWAIT) >= 0)
		count++;
	return count;
}

int main(int argc, char **argv)
{
	static const char * const variables[] = {
		"LAST=1", "CPUS=2", "NEIGHBOUR=192.0.2.2", "ROUTER=192.0.2.1",
		"VICTIM=198.19.0.2", "SERVICE=9", "RATE=1mbit",
		"MODE=balance-xor",
	};

	for (unsigned int i = 0; i < ARRAY_SIZE(variables); i++)
		putenv((char *)variables[i]);
	add_flood_cases();
	add_trunk_cases();
	return ktap_run(argc, argv);
}
