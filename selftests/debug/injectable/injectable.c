// SPDX-License-Identifier: GPL-2.0
/*
 * Linux has no fault injection for the DMA API. While this module is loaded,
 * fail_function accepts the API's entry points.
 */
#include <linux/dma-mapping.h>
#include <linux/error-injection.h>
#include <linux/module.h>

/* As an errno, -1 is DMA_MAPPING_ERROR. */
ALLOW_ERROR_INJECTION(dma_map_page_attrs, ERRNO);
ALLOW_ERROR_INJECTION(dma_map_sg_attrs, NULL);
ALLOW_ERROR_INJECTION(dma_alloc_attrs, NULL);

MODULE_DESCRIPTION("Lets fail_function fail DMA mappings");
MODULE_LICENSE("GPL");
