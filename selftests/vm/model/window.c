// SPDX-License-Identifier: GPL-2.0
/* The benchmark's measured window, and the calls into its plugin */
#include "nic.h"

#include <gmodule.h>

#include "qapi/error.h"
#include "qemu/rcu.h"

#include "probe.h"

#define IOMMU_PAGE	4096

static struct {
	typeof(model_probe_window) *window;
	typeof(model_probe_dma) *dma;
	typeof(model_probe_tail) *tail;
} probe;

/* The counters at the start while it is open, then the differences */
static struct model_window window;
static bool is_open;

bool window_load_probe(const char *path, Error **errp)
{
	GModule *plugin = g_module_open(path, G_MODULE_BIND_LOCAL);

	if (plugin &&
	    g_module_symbol(plugin, "model_probe_window",
			    (void **)&probe.window) &&
	    g_module_symbol(plugin, "model_probe_dma", (void **)&probe.dma) &&
	    g_module_symbol(plugin, "model_probe_tail", (void **)&probe.tail))
		return true;
	error_setg(errp, "probe %s: %s", path, g_module_error());
	return false;
}

void window_open(void)
{
	window = (struct model_window){ .ns = now_ns() };
	for (int p = 0; p < MODEL_PORTS; p++)
		if (nic_ports[p])
			window.port[p] = nic_ports[p]->count;
	is_open = true;
	if (probe.window)
		probe.window(NULL);
}

static void since(struct model_counters *start,
		  const struct model_counters *now)
{
	const __u64 *after = (const __u64 *)now;
	__u64 *before = (__u64 *)start;

	for (int i = 0; i < sizeof(*now) / sizeof(u64); i++)
		before[i] = after[i] - before[i];
}

void window_close(void)
{
	if (!is_open)
		return;
	is_open = false;
	window.closed = true;
	window.ns = now_ns() - window.ns;
	for (int p = 0; p < MODEL_PORTS; p++)
		if (nic_ports[p])
			since(&window.port[p], &nic_ports[p]->count);
	if (probe.window)
		probe.window(&window);
}

const struct model_window *window_result(void)
{
	static const struct model_window none;

	return is_open ? &none : &window;
}

static u64 physical(struct nic *n, u64 addr, bool write)
{
	AddressSpace *as = pci_get_address_space(&n->pci);
	IOMMUTLBEntry entry;

	RCU_READ_LOCK_GUARD();
	entry = address_space_get_iotlb_entry(as, addr, write,
					      MEMTXATTRS_UNSPECIFIED);
	return entry.translated_addr | (addr & entry.addr_mask);
}

void window_dma(struct nic *n, u64 addr, u32 len, bool write)
{
	while (is_open && probe.dma && len) {
		u32 part = MIN(len, IOMMU_PAGE - addr % IOMMU_PAGE);

		probe.dma(physical(n, addr, write), part, write);
		addr += part;
		len -= part;
	}
}

void window_tail(const struct nic *n, const struct ring *r)
{
	if (is_open && probe.tail)
		probe.tail(n->port, r->index, r->tx);
}
