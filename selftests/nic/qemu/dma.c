// SPDX-License-Identifier: GPL-2.0
/* A port's accesses to guest memory, through the IOMMU if there is one */
#include "iov.h"

static const MemTxAttrs ram_only = { .memory = true };

bool dma_allowed(const struct nic *n)
{
	return !n->knob[MODEL_REMOVED] && !n->frozen &&
	       n->pci.config[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

bool dma_allowed_for(const struct nic *n, const struct ring *r)
{
	return dma_allowed(n) && (!r->vf || vf_is_master(r->vf));
}

/* A VF's queue uses the VF's requester ID (7.8.2.10.1). */
static PCIDevice *requester(struct nic *n, const struct ring *r)
{
	return r->vf ? &r->vf->pci : &n->pci;
}

static bool finish(struct nic *n, const struct ring *r, MemTxResult result,
		   u64 addr, u32 len, bool write)
{
	if (result != MEMTX_OK) {
		violation(n, MODEL_BAD_DMA,
			  "DMA %s of %u bytes at %#" PRIx64 " failed",
			  write ? "write" : "read", len, addr);
		return false;
	}
	if (!r->vf)
		probe_dma(n, addr, len, write);
	return true;
}

bool dma_get(struct nic *n, const struct ring *r, u64 addr, void *buf, u32 len)
{
	MemTxResult result = pci_dma_rw(requester(n, r), addr, buf, len,
					DMA_DIRECTION_TO_DEVICE, ram_only);

	return finish(n, r, result, addr, len, false);
}

bool dma_put(struct nic *n, const struct ring *r, u64 addr, const void *buf,
	     u32 len)
{
	MemTxResult result = pci_dma_rw(requester(n, r), addr, (void *)buf, len,
					DMA_DIRECTION_FROM_DEVICE, ram_only);

	return finish(n, r, result, addr, len, true);
}

/*
 * Writes back the byte that is there. The read leaves the mapping in the IOTLB,
 * where QEMU refuses a write without reporting a fault.
 */
enum model_access dma_try_write(struct nic *n, u64 addr)
{
	u8 byte;

	if (!addr || pci_dma_rw(&n->pci, addr, &byte, 1,
				DMA_DIRECTION_TO_DEVICE, ram_only))
		return MODEL_ACCESS_NONE;
	if (pci_dma_rw(&n->pci, addr, &byte, 1, DMA_DIRECTION_FROM_DEVICE,
		       ram_only))
		return MODEL_ACCESS_READ;
	return MODEL_ACCESS_WRITE;
}

/* Another CPU may be polling: one store a half, the half with DD last. */
void dma_put_desc(struct nic *n, const struct ring *r, u64 addr, struct desc d)
{
	AddressSpace *as = pci_get_address_space(requester(n, r));
	MemTxResult lo, hi;

	address_space_stq_le(as, addr, d.lo, ram_only, &lo);
	/* The data and the first half must be visible before DD is. */
	smp_wmb();
	address_space_stq_le(as, addr + sizeof(d.lo), d.hi, ram_only, &hi);
	finish(n, r, lo | hi, addr, sizeof(d), true);
}
