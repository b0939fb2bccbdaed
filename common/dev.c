// SPDX-License-Identifier: GPL-2.0
/* Proves when the DMA API can be bypassed.
 *
 * This is the one file that looks behind the DMA API. A wrong "yes" here is a
 * stray DMA, so each test errs towards "no".
 */
#include <linux/cc_platform.h>
#include <linux/dma-map-ops.h>
#include <linux/iommu.h>
#include <linux/pci.h>
#include <linux/swiotlb.h>

#include <bulk/dev.h>

/* Holds when a mapping needs no cache maintenance, encryption or bouncing. */
static bool bulk_dma_is_transparent(struct pci_dev *pdev)
{
	struct device *dev = &pdev->dev;

	return dev_is_dma_coherent(dev) && !pdev->untrusted &&
	       !is_swiotlb_force_bounce(dev) &&
	       !cc_platform_has(CC_ATTR_MEM_ENCRYPT);
}

/* Behind iommu-dma a device may have no DMA operations and need no syncs, so
 * neither fact is enough alone.
 */
static bool bulk_dma_is_identity(struct device *dev,
				 const struct iommu_domain *domain)
{
	if (get_dma_ops(dev) || use_dma_iommu(dev))
		return false;
	if (domain && domain->type != IOMMU_DOMAIN_IDENTITY)
		return false;

	return !dev->dma_range_map && !dev->bus_dma_limit &&
	       dma_get_mask(dev) == DMA_BIT_MASK(64) &&
	       !dma_addressing_limited(dev);
}

/* A cross-check of the reasoning above, not a proof. */
static bool bulk_dma_trial_is_identity(struct device *dev)
{
	void *va = (void *)get_zeroed_page(GFP_KERNEL);
	bool same = false;
	dma_addr_t addr;

	if (!va)
		return false;

	addr = dma_map_single(dev, va, PAGE_SIZE, DMA_TO_DEVICE);
	if (!dma_mapping_error(dev, addr)) {
		same = addr == bulk_direct_addr(va);
		dma_unmap_single(dev, addr, PAGE_SIZE, DMA_TO_DEVICE);
	}
	free_page((unsigned long)va);
	return same;
}

/**
 * bulk_dev_init - find a device's DMA mode
 * @bdev: zeroed; all mechanisms start off
 * @pdev: the device, with its DMA mask set
 *
 * The mode holds while the driver is bound, because the kernel does not switch
 * a bound device between identity and translating domains.
 */
void bulk_dev_init(struct bulk_dev *bdev, struct pci_dev *pdev)
{
	struct device *dev = &pdev->dev;
	struct iommu_domain *domain = iommu_get_domain_for_dev(dev);
	bool transparent = bulk_dma_is_transparent(pdev);
	bool plain = transparent && IS_ENABLED(CONFIG_X86_64) &&
		     !IS_ENABLED(CONFIG_DMA_API_DEBUG);

	bdev->dev = dev;
	bdev->card = (u64)pci_domain_nr(pdev->bus) << 16 |
		     PCI_DEVID(pdev->bus->number, PCI_SLOT(pdev->devfn));

	if (domain && (domain->type & __IOMMU_DOMAIN_DMA_API)) {
		bdev->mode = BULK_DMA_IOMMU;
		bdev->possible = plain ? BULK_F_SKIP_SYNC : 0;
		bdev->huge = transparent && (domain->pgsize_bitmap & SZ_2M);
	} else if (is_swiotlb_force_bounce(dev)) {
		bdev->mode = BULK_DMA_BOUNCE;
	} else if (plain && bulk_dma_is_identity(dev, domain) &&
		   bulk_dma_trial_is_identity(dev)) {
		bdev->mode = BULK_DMA_DIRECT;
		bdev->possible = BULK_F_DIRECT | BULK_F_SKIP_SYNC;
	} else {
		bdev->mode = BULK_DMA_OTHER;
	}
}

/**
 * bulk_dev_set_flags - switch mechanisms, also under traffic
 * @bdev: the device
 * @flags: BULK_F_ bits; BULK_F_DIRECT stands for whichever short cuts are safe
 */
void bulk_dev_set_flags(struct bulk_dev *bdev, u32 flags)
{
	if (flags & BULK_F_DIRECT)
		flags = (flags & ~BULK_F_DIRECT) | bdev->possible;

	WRITE_ONCE(bdev->flags, flags);
}

/**
 * bulk_dev_mode_name - name the DMA mode for the user
 * @bdev: the device
 *
 * Return: one word.
 */
const char *bulk_dev_mode_name(const struct bulk_dev *bdev)
{
	static const char *const names[] = {
		[BULK_DMA_DIRECT]	= "direct",
		[BULK_DMA_IOMMU]	= "iommu",
		[BULK_DMA_BOUNCE]	= "bounce",
		[BULK_DMA_OTHER]	= "other",
	};

	return names[bdev->mode];
}
