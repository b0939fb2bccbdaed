// SPDX-License-Identifier: GPL-2.0
/*
 * Feeds the CPUs' and the NIC's accesses to the simulated caches and IOTLB.
 * They run from the guest's marker on, so a case's warm-up fills them.
 */
#include "plugin.h"

static struct cache_geometry levels[CACHE_LEVELS];
static unsigned int iotlb_entries;

static struct {
	uint64_t cache[CACHES], iotlb;
} misses;

bool memory_reset(void)
{
	return caches_reset(levels) && iotlb_reset(iotlb_entries);
}

bool memory_configure(const char *sizes)
{
	return sscanf(sizes, "%u/%u:%u/%u:%u", &levels[L1].bytes,
		      &levels[L1].ways, &levels[L2].bytes, &levels[L2].ways,
		      &iotlb_entries) == 5 && memory_reset();
}

static void on_access(unsigned int cpu, qemu_plugin_meminfo_t info,
		      uint64_t vaddr, void *unused)
{
	struct qemu_plugin_hwaddr *where = qemu_plugin_get_hwaddr(info, vaddr);
	uint32_t len = 1 << qemu_plugin_mem_size_shift(info);
	bool write = qemu_plugin_mem_is_store(info);
	uint64_t addr;

	if (!where || qemu_plugin_hwaddr_is_io(where))
		return;
	addr = qemu_plugin_hwaddr_phys_addr(where);
	caches_access(running_cpu(), addr, len, write, misses.cache);
	lines_access(addr, len, write);
}

void memory_instrument(struct qemu_plugin_insn *insn)
{
	qemu_plugin_register_vcpu_mem_cb(insn, on_access,
					 QEMU_PLUGIN_CB_NO_REGS,
					 QEMU_PLUGIN_MEM_RW, NULL);
}

void memory_translate(struct iova_range page)
{
	misses.iotlb += !iotlb_lookup(page);
}

void memory_open(void)
{
	memset(&misses, 0, sizeof(misses));
}

void memory_write(FILE *out)
{
	fputs("misses", out);
	for (int i = 0; i < CACHES; i++)
		fprintf(out, " %" PRIu64, misses.cache[i]);
	fprintf(out, " %" PRIu64 "\n", misses.iotlb);
}
