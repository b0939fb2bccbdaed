// SPDX-License-Identifier: GPL-2.0
#include <linux/dma-mapping.h>

static __maybe_unused bool probe(struct device *dev)
{
	return dma_dev_need_sync(dev);
}
