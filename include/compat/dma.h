/* SPDX-License-Identifier: GPL-2.0 */
#ifndef _BULK_COMPAT_DMA_H_
#define _BULK_COMPAT_DMA_H_

#include <linux/device.h>
#include <linux/dma-mapping.h>

#ifdef HAVE_USE_DMA_IOMMU
#include <linux/iommu-dma.h>
#else
/* iommu-dma shows in the device's DMA operations instead. */
static inline bool use_dma_iommu(struct device *dev)
{
	return false;
}
#endif

/* A core that tracks the need for syncs knows better than @known_needless. */
static inline bool compat_dma_need_sync(const struct device *dev,
					bool known_needless)
{
#ifdef HAVE_DMA_DEV_NEED_SYNC
	return dma_dev_need_sync(dev);
#else
	return !known_needless;
#endif
}

#endif
