/* SPDX-License-Identifier: GPL-2.0 */
/* Binding, unbinding, loading and unloading the driver. */
#ifndef SELFTESTS_DRIVER_H
#define SELFTESTS_DRIVER_H

#include "port.h"

enum driver { DRIVER_BULK, DRIVER_STOCK };
enum dma_mode { DMA_DIRECT, DMA_IOMMU, DMA_BOUNCE };

/* Judged from sysfs and the kernel's command line, not from the driver. */
enum dma_mode dma_mode_of(const struct port *port);

/* Whether frames may go to this port without any mapping. */
bool direct_tier_applies(const struct port *port);

/* The driver's enum ixgbe_mac_type */
enum mac_type { MAC_82599 = 2, MAC_X540, MAC_X550, MAC_E610 = 7 };

enum mac_type mac_type(const struct port *port);
/* And not an X540 or later */
bool is_82599(const struct port *port);
bool is_x550(const struct port *port);

void driver_unbind(const struct port *port);
/* Bind the port if need be, and give it back its name. It is down. */
void driver_bind(struct port *port);

/*
 * The module's file, from $IXGBE_KO or $IXGBE_STOCK_KO; without it the case is
 * skipped. Setting them is consent to unloading ixgbe from all its ports.
 */
const char *driver_file(enum driver driver);
void driver_unload(void);
/* Load in place of any ixgbe that is loaded. Call driver_bind() next. */
void driver_load(enum driver driver);

#endif
