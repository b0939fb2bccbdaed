// SPDX-License-Identifier: GPL-2.0
#include "irqs.h"

/* Of a line's numbers after its label, one for each CPU */
static __u64 sum_of_cpus(char *line)
{
	char *next = strchr(line, ':') + 1, *at;
	__u64 sum = 0;

	do {
		at = next;
		sum += strtoull(at, &next, 10);
	} while (next != at);
	return sum;
}

/* Stores the sum of each line of @path that has @word in it. */
static void read_lines(const char *path, const char *word, __u64 *sums,
		       unsigned int room)
{
	FILE *file = fopen(path, "re");
	char *line = NULL;
	size_t size = 0;

	must(file ? 0 : -1, "open %s", path);
	for (unsigned int i = 0; i < room && getline(&line, &size, file) > 0;)
		if (strstr(line, word))
			sums[i++] = sum_of_cpus(line);
	free(line);
	fclose(file);
}

struct irq_counts irqs_since(const struct port *port,
			     const struct irq_counts *before)
{
	struct irq_counts now = {};
	char name[IFNAMSIZ + 2];

	/* The interrupt for the link has the port's name and no more. */
	snprintf(name, sizeof(name), " %s-", port->name);
	read_lines("/proc/interrupts", name, now.of_vector, IRQ_VECTORS);
	read_lines("/proc/softirqs", "NET_RX:", &now.softirqs, 1);

	now.softirqs -= before->softirqs;
	for (int i = 0; i < IRQ_VECTORS; i++) {
		now.of_vector[i] -= before->of_vector[i];
		now.interrupts += now.of_vector[i];
		now.vectors += !!now.of_vector[i];
	}
	return now;
}

struct irq_counts irqs_read(const struct port *port)
{
	return irqs_since(port, &(struct irq_counts){});
}
