// SPDX-License-Identifier: GPL-2.0
/*
 * Brings the ports to the state that a case asks for. Only what differs from
 * the case before is changed, since emulating a reset takes longer than a case.
 */
#include <dirent.h>

#include "bench.h"
#include "lib/cpu.h"
#include "lib/file.h"
#include "lib/vf.h"

/*
 * For ours to free the spare pages of the last case's traffic, for the kernel
 * to finish freeing what a restart released, and for vectors to move: each does
 * when it next fires, which the driver makes it do every 2 s.
 */
#define SETTLE_MS	10000

static const char *attached;

void wait_for_links(void)
{
	for (int p = 0; p < MODEL_PORTS; p++)
		WAIT_FOR(port_is_running(&ports[p]));
}

void settle(void)
{
	wait_for_links();
	sleep_ms(SETTLE_MS);
}

static void set_up(bool up)
{
	for (int p = 0; p < MODEL_PORTS; p++)
		port_set_up(&ports[p], up);
}

/*
 * Stock is a redirect target only while it has a program. Both ports get the
 * same one, so that the kernel's XDP dispatcher has a single entry.
 */
static void attach(const char *program)
{
	int fd = program ? program_fd(program) : -1;

	if (program == attached)
		return;
	for (int p = 0; p < MODEL_PORTS; p++)
		must_succeed(port_try_xdp(&ports[p], fd), "set XDP on %s (%s)",
			     ports[p].name, nl_extack());
	attached = program;
}

void setup_once(void)
{
	for (int p = 0; p < MODEL_PORTS; p++) {
		const char *name = getenv(p == IN ? "NETIF" : "PEER");

		CHECK(name);
		CHECK_EQ(model_port(name), p);
		port_open(&ports[p], name);
		file_try_write("1", "/proc/sys/net/ipv6/conf/%s/disable_ipv6",
			       name);
	}
	programs_load();
	/* The first attach creates the dispatcher, and so its symbol. */
	attach("drop");
}

struct change {
	const struct port *port;
	const char *flag;
	int tunable;
	__u32 old;
};

static void revert(void *arg)
{
	const struct change *c = arg;

	if (c->flag)
		flag_set(c->port, c->flag, c->old);
	else
		tunable_set(c->port, c->tunable, c->old);
}

static void revert_at_end(struct change change)
{
	defer(revert, memcpy(case_alloc(sizeof(change)), &change,
			     sizeof(change)));
}

static void override_tunable(const struct port *port, int id, int value)
{
	if (value == KEEP_DEFAULT)
		return;
	revert_at_end((struct change){ port, NULL, id, tunable_get(port, id) });
	tunable_set(port, id, value);
}

/* @list has a "+" between names. */
static void turn_flags(const struct port *port, const char *list, bool on)
{
	size_t size = strlen(list) + 1;
	char *names = memcpy(case_alloc(size), list, size);

	for (char *name = strtok(names, "+"); name; name = strtok(NULL, "+")) {
		flag_set(port, name, on);
		revert_at_end((struct change){ port, name, .old = !on });
	}
}

static void remove_vfs(void *port)
{
	must_succeed(vfs_try_count(port, 0), "remove the VFs");
}

static void configure(const struct port *port, const struct settings *s)
{
	if (queues_get(port) != s->queues)
		queues_set(port, s->queues);
	rings_set(port, s->ring, s->ring);
	override_tunable(port, ETHTOOL_TX_COPYBREAK, s->tx_copybreak);
	override_tunable(port, ETHTOOL_RX_COPYBREAK, s->rx_copybreak);
	turn_flags(port, s->flags_off, false);
	turn_flags(port, s->flags_on, true);
	port_set_flag(port, IFF_PROMISC, s->vfs);
	if (s->vfs) {
		defer(remove_vfs, (void *)port);
		must_succeed(vfs_try_count(port, s->vfs), "add the VFs");
	}
}

static int is_number(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

/*
 * Vector N serves Rx queue N and XDP ring N, and CPU N sends on ring N. So with
 * @shift 0 a frame stays on one CPU, and with 1 the next CPU completes it.
 */
static void pin_interrupts(const struct port *port, int shift)
{
	int cpus = cpus_online();
	struct dirent **irqs;
	char text[256];
	int count;

	snprintf(text, sizeof(text), "/sys/class/net/%s/device/msi_irqs",
		 port->name);
	count = must(scandir(text, &irqs, is_number, versionsort), "%s", text);
	for (int i = 0; i < count; i++) {
		int err;

		snprintf(text, sizeof(text), "%d", (i + shift) % cpus);
		err = file_try_write(text, "/proc/irq/%s/smp_affinity_list",
				     irqs[i]->d_name);
		/* A vector without rings has no handler. */
		if (err != -ENOENT)
			must_succeed(err, "pin IRQ %s", irqs[i]->d_name);
		free(irqs[i]);
	}
	free(irqs);
}

void setup_case(const struct settings *s, const char *program)
{
	attach(program);
	for (int p = 0; p < MODEL_PORTS; p++)
		configure(&ports[p], s);
	/* Both need pools that no earlier case has filled. */
	if (s->shuffled || s->memory)
		set_up(false);
	if (s->shuffled)
		shuffle_free_pages();
	set_up(true);
	wait_for_links();
	for (int p = 0; p < MODEL_PORTS; p++)
		pin_interrupts(&ports[p], s->crossed);
	sleep_ms(SETTLE_MS);
}
