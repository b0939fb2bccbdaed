// SPDX-License-Identifier: GPL-2.0
#include <linux/device.h>
#include <linux/iommu-dma.h>

static __maybe_unused bool probe(struct device *dev)
{
	return use_dma_iommu(dev);
}
