// SPDX-License-Identifier: GPL-2.0
#include "cpu.h"

#include <dirent.h>
#include <limits.h>
#include <sched.h>

#include "file.h"

#define AFFINITY	"/proc/irq/%d/smp_affinity_list"

struct affinity {
	int irq;
	char cpus[256];
};

unsigned int cpus_online(void)
{
	return sysconf(_SC_NPROCESSORS_ONLN);
}

void cpus_needed(unsigned int count)
{
	if (cpus_online() < count)
		skip("needs %u CPUs", count);
}

unsigned int cpu_last(void)
{
	char list[1024];
	char *last;

	must_succeed(file_try_read(list, sizeof(list),
				   "/sys/devices/system/cpu/online"),
		     "list the CPUs");
	last = list + strlen(list);
	while (last > list && !strchr(",-", last[-1]))
		last--;
	return atoi(last);
}

unsigned int cpu_of_node(int node)
{
	char list[1024];

	/* A kernel without NUMA has only node 0, and does not list it. */
	if (!node && access("/sys/devices/system/node", F_OK))
		return 0;
	if (file_try_read(list, sizeof(list),
			  "/sys/devices/system/node/node%d/cpulist", node) ||
	    !list[0])
		skip("needs a CPU on NUMA node %d", node);
	return atoi(list);
}

static void unpin(void *cpus)
{
	sched_setaffinity(0, sizeof(cpu_set_t), cpus);
}

void cpu_pin(unsigned int cpu)
{
	cpu_set_t *old = case_alloc(sizeof(*old)), one;

	must(sched_getaffinity(0, sizeof(*old), old), "read the affinity");
	defer(unpin, old);
	CPU_ZERO(&one);
	CPU_SET(cpu, &one);
	must(sched_setaffinity(0, sizeof(one), &one), "move to CPU %u", cpu);
}

static void unpin_interrupt(void *arg)
{
	const struct affinity *old = arg;

	file_try_write(old->cpus, AFFINITY, old->irq);
}

static void pin_interrupt(int irq, const char *cpu)
{
	struct affinity *old = case_alloc(sizeof(*old));

	old->irq = irq;
	/* A vector that was never requested has no such file. */
	if (file_try_read(old->cpus, sizeof(old->cpus), AFFINITY, irq))
		return;
	must_succeed(file_try_write(cpu, AFFINITY, irq), "move IRQ %d", irq);
	defer(unpin_interrupt, old);
}

static void close_folder(void *folder)
{
	closedir(folder);
}

static void each_interrupt(const struct port *port, unsigned int cpu,
			   void (*visit)(int irq, const char *cpu))
{
	char path[PATH_MAX], text[16];
	struct dirent *entry;
	DIR *folder;

	snprintf(text, sizeof(text), "%u", cpu);
	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/msi_irqs",
		 port->pci);
	folder = opendir(path);
	must(folder ? 0 : -1, "list %s", path);
	defer(close_folder, folder);
	while ((entry = readdir(folder)))
		if (entry->d_name[0] != '.')
			visit(atoi(entry->d_name), text);
	undo_now(folder);
}

void cpu_pin_interrupts(const struct port *port, unsigned int cpu)
{
	each_interrupt(port, cpu, pin_interrupt);
}

static void check_interrupt(int irq, const char *cpu)
{
	char now[64];

	if (!file_try_read(now, sizeof(now), AFFINITY, irq) && strcmp(now, cpu))
		fail("IRQ %d is on CPUs %s, not %s", irq, now, cpu);
}

void cpu_check_interrupts(const struct port *port, unsigned int cpu)
{
	each_interrupt(port, cpu, check_interrupt);
}
