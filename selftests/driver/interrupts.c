// SPDX-License-Identifier: GPL-2.0
/* The interrupts of an idle port, and of one that gets no MSI-X. */
#include "lib/irqs.h"
#include "lib/path.h"

#define ROUNDS		8
#define WATCHDOG_MS	2000

static void rebind(const char *msi_allowed)
{
	driver_unbind(&netif);
	must_succeed(file_try_write(msi_allowed,
				    "/sys/bus/pci/devices/%s/msi_bus",
				    netif.pci), "write msi_bus");
	driver_bind(&netif);
}

static void allow_msi(void *unused)
{
	rebind("1");
}

/* Nothing is received, so only the ring's own interrupt completes a frame. */
static void idle_completion(long unused)
{
	struct counters *before;
	struct path *path;
	__u64 start;

	ENV();
	defer(allow_msi, NULL);
	rebind("0");
	ENV(.queues = 1);
	CHECK_EQ(queues_max(&netif), 1);
	path = path_open(PATH_TEST_RUN);
	before = counters_read(&netif);

	start = now_ms();
	for (int i = 1; i <= ROUNDS; i++) {
		cpu_pin(i % cpus_online());
		stream_run(path->stream, 1);
		WAIT_EQ(moved(before, "tx_xdp_packets"), path->stream->sent);
	}
	CHECK_LE(now_ms() - start, ROUNDS * WATCHDOG_MS / 2);
	stream_run(path_open(PATH_XDP_TX)->stream, 600);
}

/* The other CPUs have a vector too, for an XDP ring that nobody uses. */
static void idle_port(long channels)
{
	struct irq_counts before;
	__u64 start;

	cpus_needed(2);
	ENV(.queues = channels);
	/* The change itself has interrupted them. */
	sleep_ms(WATCHDOG_MS / 4);
	before = irqs_read(&netif);
	start = now_ms();
	WAIT_FOR(now_ms() - start > WATCHDOG_MS &&
		 irqs_since(&netif, &before).vectors >= channels);
	sleep_ms(WATCHDOG_MS / 10);
	CHECK_EQ(irqs_since(&netif, &before).vectors, channels);
}

int main(int argc, char **argv)
{
	ktap_add(idle_completion, 0, "intx_idle_completion");
	ktap_add(idle_port, 1, "idle_one_channel");
	return ktap_run(argc, argv);
}
