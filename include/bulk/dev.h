/* SPDX-License-Identifier: GPL-2.0 */
/* A device's DMA mode, and the mechanisms that are switched on for it. */
#ifndef _BULK_DEV_H_
#define _BULK_DEV_H_

#include <linux/bits.h>
#include <linux/dma-mapping.h>

struct pci_dev;

enum bulk_dma_mode {
	BULK_DMA_DIRECT,	/* DMA addresses are physical addresses */
	BULK_DMA_IOMMU,		/* iommu-dma translates them */
	BULK_DMA_BOUNCE,	/* every mapping goes through swiotlb */
	BULK_DMA_OTHER,		/* nothing could be proved */
};

/* Mechanisms. Each may change at any time: what is in flight records how it
 * has to be undone.
 */
#define BULK_F_RETAIN		BIT(0)
#define BULK_F_DIRECT		BIT(1)
#define BULK_F_SG		BIT(2)
#define BULK_F_TX_BULK		BIT(3)
#define BULK_F_RETURN_BULK	BIT(4)
#define BULK_F_RECYCLE		BIT(5)
#define BULK_F_SHARE_CARDS	BIT(6)
/* Derived from BULK_F_DIRECT, not asked for. */
#define BULK_F_SKIP_SYNC	BIT(7)
/* For bulk_tier() alone: no other frame could share a mapping with this one. */
#define BULK_F_ALONE		BIT(8)

/**
 * struct bulk_dev - what the common code knows of a port
 * @dev: the device that does the DMA
 * @flags: the BULK_F_ mechanisms that are both asked for and safe
 * @copybreak: longest frame for the copy tier
 * @mode: how the device reaches memory
 * @possible: which of BULK_F_DIRECT and BULK_F_SKIP_SYNC are safe
 * @huge: large mappings spare it IOTLB misses, and it may keep them
 * @card: the same for the functions of one card
 */
struct bulk_dev {
	struct device *dev;
	u32 flags;
	u32 copybreak;
	enum bulk_dma_mode mode;
	u32 possible;
	bool huge;
	u64 card;
};

/**
 * struct bulk_readers - who may see all Rx buffers of a port, and not only the
 *	frames that it sends
 * @card: the functions of this card
 * @any_card: every other device too
 */
struct bulk_readers {
	u64 card;
	bool any_card;
};

void bulk_dev_init(struct bulk_dev *bdev, struct pci_dev *pdev);
void bulk_dev_set_flags(struct bulk_dev *bdev, u32 flags);
const char *bulk_dev_mode_name(const struct bulk_dev *bdev);

static inline struct device *bulk_dev_device(const struct bulk_dev *bdev)
{
	return bdev->dev;
}

/* Would an arena spare the device IOTLB misses, and may it have one? */
static inline bool bulk_dev_takes_arena(const struct bulk_dev *bdev)
{
	return bdev->huge;
}

static inline u32 bulk_dev_copybreak(const struct bulk_dev *bdev)
{
	return READ_ONCE(bdev->copybreak);
}

static inline void bulk_dev_set_copybreak(struct bulk_dev *bdev, u32 len)
{
	WRITE_ONCE(bdev->copybreak, len);
}

static inline u32 bulk_dev_flags(const struct bulk_dev *bdev)
{
	return READ_ONCE(bdev->flags);
}

/* Holds for the mappings made so far: the first one to bounce changes it. */
static inline bool bulk_dev_need_sync(const struct bulk_dev *bdev)
{
	return compat_dma_need_sync(bdev->dev,
				    bulk_dev_flags(bdev) & BULK_F_SKIP_SYNC);
}

/* Bouncing hides the bytes around a buffer from a device, or from the host of
 * an encrypted guest. A copy for it must then not show them either.
 */
static inline bool bulk_dev_sees_whole_pages(const struct bulk_dev *bdev)
{
	return bdev->possible;
}

static inline struct bulk_readers bulk_dev_readers(const struct bulk_dev *owner)
{
	return (struct bulk_readers){
		owner->card, bulk_dev_flags(owner) & BULK_F_SHARE_CARDS
	};
}

static inline bool bulk_dev_may_read(const struct bulk_dev *bdev,
				     struct bulk_readers readers)
{
	return bdev->huge && (readers.any_card || readers.card == bdev->card);
}

/* The direct tier. Valid only while BULK_F_DIRECT is in the device's flags. */
static inline dma_addr_t bulk_direct_addr(const void *data)
{
	return __pa(data);
}

#endif
