// SPDX-License-Identifier: GPL-2.0
#include "user_driver.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/pci_regs.h>
#include <sys/mman.h>

#include "lib/driver.h"

#define PAGE		4096
#define PFN_MASK	(BIT_ULL(55) - 1)

struct user_ring rx, tx;
int nic;

static struct port port;
static __u32 *bar;
static int config, pagemap;
static unsigned int next_number;

__u32 reg_read(__u32 offset)
{
	return __atomic_load_n(&bar[offset / 4], __ATOMIC_SEQ_CST);
}

void reg_write(__u32 offset, __u32 value)
{
	__atomic_store_n(&bar[offset / 4], value, __ATOMIC_RELEASE);
	/* The model has acted on the write by now. */
	__atomic_thread_fence(__ATOMIC_SEQ_CST);
}

void config_write(unsigned int offset, __u16 value)
{
	must(pwrite(config, &value, sizeof(value), offset),
	     "write the configuration space");
}

__u16 device_id(void)
{
	__u16 id;

	must(pread(config, &id, sizeof(id), PCI_DEVICE_ID), "read the ID");
	return id;
}

struct model_counters counted(void)
{
	return model_counters(nic);
}

static void *shared(size_t size, int flags, int fd)
{
	void *p = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED | flags,
		       fd, 0);

	must(p == MAP_FAILED ? -1 : 0, "map %zu bytes", size);
	return p;
}

static __u64 physical(const void *page)
{
	__u64 entry;

	must(pread(pagemap, &entry, sizeof(entry),
		   (unsigned long)page / PAGE * sizeof(entry)),
	     "read the page map");
	CHECK(entry & PFN_MASK);
	return (entry & PFN_MASK) * PAGE;
}

static void ring_alloc(struct user_ring *ring)
{
	const size_t size = (SLOTS + 1) * PAGE;
	__u8 *pages = shared(size, MAP_ANONYMOUS | MAP_LOCKED, -1);

	memset(pages, 0, size);
	ring->desc = (void *)pages;
	for (int i = 0; i < SLOTS; i++)
		ring->buffer[i] = pages + (i + 1) * PAGE;
}

static void ring_start(struct user_ring *ring, __u32 block)
{
	__u64 base = physical(ring->desc);

	memset(ring->desc, 0, PAGE);
	ring->tail = 0;
	reg_write(block + Q_BASE_LOW, base);
	reg_write(block + Q_BASE_HIGH, base >> 32);
	reg_write(block + Q_LEN, SLOTS * sizeof(struct desc));
	reg_write(block + Q_HEAD, 0);
	reg_write(block + Q_CTL, Q_CTL_ENABLE);
	CHECK(reg_read(block + Q_CTL) & Q_CTL_ENABLE);
}

static int open_attribute(const char *name)
{
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "/sys/bus/pci/devices/%s/%s", port.pci,
		 name);
	return must(open(path, O_RDWR), "open %s", path);
}

static void give_back(void *unused)
{
	munmap(bar, BAR0_SIZE);
	driver_bind(&port);
}

static void take_port(void)
{
	const char *name = getenv("NETIF");

	if (!name || !model_present())
		skip("needs the model");
	nic = model_port(name);
	CHECK_GE(nic, 0);
	port_open(&port, name);
	if (dma_mode_of(&port) == DMA_IOMMU)
		skip("needs DMA to physical addresses");

	pagemap = must(open("/proc/self/pagemap", O_RDONLY), "open pagemap");
	config = open_attribute("config");
	ring_alloc(&rx);
	ring_alloc(&tx);
	driver_unbind(&port);
	defer_to_exit(give_back, NULL);
	/* The driver has left a copper PHY without power. */
	model_set(nic, MODEL_REMOVED, true);
	model_set(nic, MODEL_REMOVED, false);
	bar = shared(BAR0_SIZE, 0, open_attribute("resource0"));
}

/* Whatever a case did, every frame must be on the model's books. */
static void finish_case(void *unused)
{
	struct model_counters c = counted();

	reg_write(CTRL, CTRL_RESET);
	model_restore(nic);
	model_clear(nic);
	CHECK(model_sums_hold(&c));
}

void tx_start(void)
{
	reg_write(DMATXCTL, reg_read(DMATXCTL) | DMATXCTL_ENABLE);
	ring_start(&tx, TXQ(0));
}

void user_setup(void)
{
	if (!bar)
		take_port();
	defer(finish_case, NULL);
	model_restore(nic);
	model_set(nic, MODEL_WIRE, MODEL_WIRE_SINK);
	config_write(PCI_COMMAND, PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER);
	reg_write(CTRL, CTRL_RESET);
	WAIT_FOR(reg_read(LINKS) & LINKS_UP);

	reg_write(FCTRL, FCTRL_ALL_UNICAST | FCTRL_ALL_MULTICAST);
	reg_write(RXQ(Q_SRRCTL), SRRCTL_ONE_BUFFER | 2);
	ring_start(&rx, RXQ(0));
	reg_write(RXCTRL, RXCTRL_ENABLE);
	tx_start();
	next_number = 0;
	model_clear(nic);
}

static struct desc *next_slot(struct user_ring *ring, __u64 lo, __u64 hi)
{
	struct desc *d = &ring->desc[ring->tail];

	*d = (struct desc){ lo, hi };
	ring->tail = (ring->tail + 1) % SLOTS;
	return d;
}

void rx_arm(unsigned int count)
{
	while (count--)
		next_slot(&rx, physical(rx.buffer[rx.tail]), 0);
	reg_write(RXQ(Q_TAIL), rx.tail);
}

struct desc *tx_put(const void *data, unsigned int len, __u64 bits)
{
	__u8 *buffer = memcpy(tx.buffer[tx.tail], data, len);

	return next_slot(&tx, physical(buffer),
			 TXD_DATA | TXD_IFCS | len | bits);
}

/* A whole frame; a numbered one if it is long enough */
struct desc *tx_frame(unsigned int len, __u64 bits)
{
	__u8 frame[PAGE] = {};

	if (len >= MODEL_MIN_FRAME)
		model_payload_fill(frame + MODEL_HEADERS, len - MODEL_HEADERS,
				   0, next_number++);
	return tx_put(frame, len, TXD_EOP | paylen(len) | bits);
}

void tx_context(__u64 lo, __u64 hi)
{
	next_slot(&tx, lo, TXD_CONTEXT | hi);
}

void tx_kick(void)
{
	reg_write(TXQ(Q_TAIL), tx.tail);
}
