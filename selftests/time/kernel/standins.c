// SPDX-License-Identifier: GPL-2.0
/* Stands in for what needs a booted kernel or a real card. */
#include <linux/etherdevice.h>
#include <linux/workqueue.h>

#include "glue.h"

/* In the 82599's configuration space */
#define MSIX_CONTROL	0x72
#define MSIX_VECTORS	64

static LIST_HEAD(queued_work);
static HLIST_HEAD(timers);

int standin_vprintk(const char *format, va_list arguments)
{
	size_t used = strlen(bench->log);

	if (used > sizeof(bench->log) / 2)
		used = 0;
	return vscnprintf(bench->log + used, sizeof(bench->log) - used,
			  printk_skip_headers(format), arguments);
}

int standin_vprintk_emit(int facility, int level,
			 const struct dev_printk_info *info, const char *format,
			 va_list arguments)
{
	return standin_vprintk(format, arguments);
}

bool standin_queue_work_on(int cpu, struct workqueue_struct *queue,
			   struct work_struct *work)
{
	if (!list_empty(&work->entry))
		return false;

	list_add_tail(&work->entry, &queued_work);
	return true;
}

void glue_run_work(void)
{
	while (!list_empty(&queued_work)) {
		struct work_struct *work;

		work = list_first_entry(&queued_work, typeof(*work), entry);
		list_del_init(&work->entry);
		work->func(work);
	}
}

/* The timers of the set-up are left out, as they watch a card. */
int standin_mod_timer(struct timer_list *timer)
{
	if (bench->poll && !timer_pending(timer))
		hlist_add_head(&timer->entry, &timers);
	return 0;
}

void glue_expire_timers(void)
{
	struct timer_list *timer;
	struct hlist_node *next;

	hlist_for_each_entry_safe(timer, next, &timers, entry) {
		hlist_del_init(&timer->entry);
		timer->function(timer);
	}
}

void *standin_alloc_workqueue(void)
{
	return &queued_work;
}

void *standin_ioremap(resource_size_t address)
{
	return (void *)address;
}

int standin_pci_read_config_word(struct pci_dev *pdev, int where, u16 *value)
{
	*value = where == MSIX_CONTROL ? MSIX_VECTORS - 1 : 0;
	return 0;
}

int standin_pci_enable_msix_range(struct pci_dev *pdev,
				  struct msix_entry *entries, int least,
				  int most)
{
	return most;
}

int standin_eth_platform_get_mac_address(struct device *dev, u8 *address)
{
	u64_to_ether_addr(0x020000000001, address);
	return 0;
}

int standin_dca_add_requester(void)
{
	return -ENODEV;
}

/* The rest do nothing, and return 0 or NULL. */
static __used void *nothing(void *unused)
{
	return NULL;
}

#define NOTHING(name) void *standin_##name(void *unused) __alias(nothing)

/* Memory is never reused. */
NOTHING(__folio_put);
NOTHING(__free_pages);
NOTHING(fput);
NOTHING(free_percpu);
NOTHING(free_unref_page);
NOTHING(kfree);
NOTHING(kmem_cache_free);
NOTHING(kvfree_call_rcu);
NOTHING(vfree);

/* There is one thread, and nothing to wait for. */
NOTHING(__const_udelay);
NOTHING(__udelay);
NOTHING(call_rcu);
NOTHING(msleep);
NOTHING(queue_delayed_work_on);
NOTHING(synchronize_net);
NOTHING(synchronize_rcu);
NOTHING(usleep_range_state);

/* The runner polls without being asked. */
NOTHING(__irq_apply_affinity_hint);
NOTHING(__napi_schedule);
NOTHING(__napi_schedule_irqoff);
NOTHING(request_threaded_irq);

/* The bus */
NOTHING(dca_register_notify);
NOTHING(pci_enable_device_mem);
NOTHING(pci_disable_msix);
NOTHING(pci_request_selected_regions);
NOTHING(pci_save_state);
NOTHING(pci_set_master);
NOTHING(pcie_print_link_status);

/* The stack */
NOTHING(linkwatch_fire_event);
NOTHING(napi_get_frags_check);
NOTHING(netif_set_real_num_rx_queues);
NOTHING(netif_set_real_num_tx_queues);
NOTHING(netif_set_xps_queue);
NOTHING(netlink_has_listeners);
NOTHING(once_deferred);

/* The parts of the card that its registers, being plain memory, do not have */
NOTHING(ixgbe_mii_bus_init);
NOTHING(ixgbe_ptp_init);
NOTHING(ixgbe_read_eeprom_bit_bang_generic);
NOTHING(ixgbe_reset_hw_82599);
NOTHING(ixgbe_start_hw_82599);
NOTHING(ixgbe_sysfs_init);
NOTHING(ixgbe_validate_eeprom_checksum_generic);
