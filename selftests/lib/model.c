// SPDX-License-Identifier: GPL-2.0
/* The guest's side of the model's control device */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <linux/ethtool.h>
#include <linux/if.h>
#include <linux/sockios.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "model.h"

#define POLL_MS		5
#define AT(field)	offsetof(struct model_counters, field)
#define COUNTER(field)	{ #field, AT(field) }

static const struct {
	const char *name;
	size_t offset;
} counters[] = {
	COUNTER(source_frames),
	COUNTER(source_running),
	COUNTER(rx_wire),
	COUNTER(rx_switched),
	COUNTER(rx_copies),
	COUNTER(rx_delivered),
	COUNTER(rx_bytes),
	COUNTER(rx_errors),
	COUNTER(rx_coalesced),
	COUNTER(rx_to_vfs),
	COUNTER(rx_no_link),
	COUNTER(rx_disabled),
	COUNTER(rx_filtered),
	COUNTER(rx_oversize),
	COUNTER(rx_no_desc),
	COUNTER(rx_missed),
	COUNTER(rx_reset),
	COUNTER(rx_waiting),
	COUNTER(rx_unreaped),
	COUNTER(rx_early),
	COUNTER(rx_pauses),
	COUNTER(tx_queued),
	COUNTER(tx_frames),
	COUNTER(tx_reset),
	COUNTER(tx_invalid),
	COUNTER(tx_waiting),
	COUNTER(tx_spoofed),
	COUNTER(tx_local),
	COUNTER(tx_wire),
	COUNTER(tx_bytes),
	COUNTER(tx_descs),
	COUNTER(tx_writebacks),
	COUNTER(sink_good),
	COUNTER(sink_damaged),
	COUNTER(sink_bad_length),
	COUNTER(sink_duplicate),
	COUNTER(sink_foreign),
	COUNTER(sink_missing),
	COUNTER(sink_reordered),
	COUNTER(mac_resets),
	COUNTER(link_changes),
	COUNTER(link_up),
	COUNTER(no_autoneg),
	COUNTER(mmio_reads),
	COUNTER(mmio_writes),
	COUNTER(rx_tail_writes),
	COUNTER(tx_tail_writes),
	COUNTER(interrupts),
	COUNTER(violations),
	{ "bad_wthresh", AT(violation[MODEL_BAD_WTHRESH]) },
	{ "bad_rs_gap", AT(violation[MODEL_BAD_RS_GAP]) },
	{ "bad_runt", AT(violation[MODEL_BAD_RUNT]) },
	{ "bad_desc_changed", AT(violation[MODEL_BAD_DESC_CHANGED]) },
	{ "bad_dma", AT(violation[MODEL_BAD_DMA]) },
	{ "bad_tx_desc", AT(violation[MODEL_BAD_TX_DESC]) },
	{ "bad_paylen", AT(violation[MODEL_BAD_PAYLEN]) },
	{ "bad_context", AT(violation[MODEL_BAD_CONTEXT]) },
	{ "bad_tail", AT(violation[MODEL_BAD_TAIL]) },
	{ "bad_ring", AT(violation[MODEL_BAD_RING]) },
	{ "bad_filter", AT(violation[MODEL_BAD_FILTER]) },
	{ NULL, 0 }
};

static struct model_mailbox *mailbox;
static __u32 *doorbell;
static int device_dir = -1;

static unsigned int read_id(int dir, const char *name)
{
	int fd = openat(dir, name, O_RDONLY | O_CLOEXEC);
	char text[16] = "";

	if (fd < 0)
		return 0;
	if (read(fd, text, sizeof(text) - 1) < 0)
		text[0] = '\0';
	close(fd);
	return strtoul(text, NULL, 16);
}

static int find_device(void)
{
	int found = -1;
	glob_t all;

	if (glob("/sys/bus/pci/devices/*", 0, NULL, &all))
		return -1;
	for (size_t i = 0; i < all.gl_pathc && found < 0; i++) {
		int dir = open(all.gl_pathv[i], O_RDONLY | O_CLOEXEC);

		if (read_id(dir, "vendor") == MODEL_CTL_VENDOR &&
		    read_id(dir, "device") == MODEL_CTL_DEVICE)
			found = dir;
		else if (dir >= 0)
			close(dir);
	}
	globfree(&all);
	return found;
}

static void *map_bar(const char *name, size_t size)
{
	int fd = openat(device_dir, name, O_RDWR | O_CLOEXEC);
	void *bar;

	if (fd < 0)
		err(1, "model: cannot open the control device's %s", name);
	bar = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (bar == MAP_FAILED)
		err(1, "model: cannot map the control device's %s", name);
	close(fd);
	return bar;
}

bool model_present(void)
{
	if (mailbox)
		return true;
	device_dir = find_device();
	if (device_dir < 0)
		return false;
	doorbell = map_bar("resource0", MODEL_DOORBELL_SIZE);
	mailbox = map_bar("resource1", MODEL_MAILBOX_SIZE);
	return true;
}

static bool ask_ethtool(const char *ifname, void *request)
{
	int fd = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq ifr = { .ifr_data = request };
	int failed;

	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", ifname);
	failed = ioctl(fd, SIOCETHTOOL, &ifr);
	close(fd);
	return !failed;
}

int model_port(const char *ifname)
{
	union {
		struct ethtool_perm_addr addr;
		__u8 room[sizeof(struct ethtool_perm_addr) + ETH_ALEN];
	} perm = { .addr = { ETHTOOL_GPERMADDR, ETH_ALEN } };
	int port;

	if (!model_present() || !ask_ethtool(ifname, &perm) ||
	    memcmp(perm.addr.data, MODEL_ADDRESS_PREFIX, ETH_ALEN - 1))
		return -1;
	port = perm.addr.data[ETH_ALEN - 1];
	return port < MODEL_PORTS ? port : -1;
}

/*
 * Takes the mailbox until the result is closed. flock() excludes other opens
 * of a file, so a fresh one also keeps out threads and forked children.
 */
static int take_mailbox(void)
{
	int fd;

	if (!model_present())
		errx(1, "model: this machine has no emulated NIC");
	fd = openat(device_dir, "vendor", O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		err(1, "model: cannot open the control device");
	while (flock(fd, LOCK_EX))
		if (errno != EINTR)
			err(1, "model: cannot lock the control device");
	return fd;
}

static void ring(int port, enum model_command command)
{
	mailbox->port = port;
	mailbox->error = -ENODEV;
	__atomic_store_n(doorbell, command, __ATOMIC_RELEASE);
	/* The device has written its answer by the time the store retires. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
	if (mailbox->error)
		errx(1, "model: port %d refuses command %d: %s", port, command,
		     strerror(-mailbox->error));
}

static void put(int port, enum model_command command, const void *in,
		size_t size)
{
	int fd = take_mailbox();

	if (size)
		memcpy(&mailbox->source, in, size);
	ring(port, command);
	close(fd);
}

static void get(int port, enum model_command command, void *out, size_t size)
{
	int fd = take_mailbox();

	ring(port, command);
	memcpy(out, &mailbox->window, size);
	close(fd);
}

void model_restore(int port)
{
	put(port, MODEL_CMD_RESTORE, NULL, 0);
}

void model_set(int port, enum model_knob knob, __u32 value)
{
	const __u32 set[] = { knob, value };

	put(port, MODEL_CMD_SET, set, sizeof(set));
}

void model_clear(int port)
{
	put(port, MODEL_CMD_CLEAR, NULL, 0);
}

struct model_counters model_counters(int port)
{
	struct model_counters c;

	get(port, MODEL_CMD_COUNTERS, &c, sizeof(c));
	return c;
}

void model_start(int port, const struct model_source *source)
{
	put(port, MODEL_CMD_START, source, sizeof(*source));
}

void model_stop(int port)
{
	put(port, MODEL_CMD_STOP, NULL, 0);
}

bool model_wait(int port, unsigned int timeout_ms)
{
	for (unsigned int ms = 0; model_counters(port).source_running;
	     ms += POLL_MS) {
		if (ms >= timeout_ms)
			return false;
		usleep(POLL_MS * 1000);
	}
	return true;
}

void model_inject(int port, const void *frame, size_t len)
{
	int fd = take_mailbox();

	if (len > MODEL_MAX_FRAME)
		errx(1, "model: cannot inject %zu bytes, only %d", len,
		     MODEL_MAX_FRAME);
	mailbox->frame.len = len;
	memcpy(mailbox->frame.data, frame, len);
	ring(port, MODEL_CMD_INJECT);
	close(fd);
}

void model_inject_pause(int port, __u16 quanta)
{
	const __u8 frame[] = {
		0x01, 0x80, 0xc2, 0, 0, 0x01, 0x02, 0, 0, 0, 0, 0x02,
		0x88, 0x08, 0, 1, quanta >> 8, quanta & 0xff,
	};

	model_inject(port, frame, sizeof(frame));
}

void model_pcie_error(int port, enum model_pcie_error error)
{
	const __u32 value = error;

	put(port, MODEL_CMD_PCIE_ERROR, &value, sizeof(value));
}

__u32 model_register(int port, __u32 offset)
{
	int fd = take_mailbox();
	__u32 value;

	mailbox->reg = offset;
	ring(port, MODEL_CMD_REGISTER);
	value = mailbox->reg;
	close(fd);
	return value;
}

enum model_access model_try_write(int port)
{
	__u32 access;

	get(port, MODEL_CMD_TRY_WRITE, &access, sizeof(access));
	return access;
}

void model_sink(int port, const struct model_sink *sink)
{
	put(port, MODEL_CMD_SINK, sink, sizeof(*sink));
}

size_t model_last_frame(int port, void *buf, size_t size)
{
	int fd = take_mailbox();
	size_t len;

	ring(port, MODEL_CMD_LAST_FRAME);
	len = mailbox->frame.len;
	memcpy(buf, mailbox->frame.data, len < size ? len : size);
	close(fd);
	return len;
}

void model_window_open(void)
{
	put(0, MODEL_CMD_WINDOW_OPEN, NULL, 0);
}

void model_window_close(void)
{
	put(0, MODEL_CMD_WINDOW_CLOSE, NULL, 0);
}

struct model_window model_window(void)
{
	struct model_window w;

	get(0, MODEL_CMD_WINDOW, &w, sizeof(w));
	return w;
}

bool model_sums_hold(const struct model_counters *c)
{
	return c->rx_wire + c->rx_switched + c->rx_copies ==
	       c->rx_delivered + c->rx_no_link + c->rx_disabled +
	       c->rx_filtered + c->rx_oversize + c->rx_no_desc + c->rx_missed +
	       c->rx_reset + c->rx_waiting &&
	       c->tx_queued ==
	       c->tx_frames + c->tx_reset + c->tx_invalid + c->tx_waiting;
}

const char *model_counter_name(unsigned int i)
{
	return counters[i].name;
}

__u64 model_counter_value(const struct model_counters *c, unsigned int i)
{
	return *(const __u64 *)((const char *)c + counters[i].offset);
}
