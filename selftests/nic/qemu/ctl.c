// SPDX-License-Identifier: GPL-2.0
/* The control device: carries out the commands of ctl.h */
#include "nic.h"

#include "hw/qdev-properties.h"
#include "qapi/error.h"

G_STATIC_ASSERT(sizeof(struct model_mailbox) <= MODEL_MAILBOX_SIZE);

struct ctl {
	PCIDevice pci;
	MemoryRegion doorbell;
	MemoryRegion mailbox;
	char *probe;
};

static bool knob_takes(u32 knob, u32 value)
{
	switch (knob) {
	case MODEL_TX_LAG_US:
	case MODEL_PROVOKE:
	case MODEL_TX_STALL_IN:
	case MODEL_TX_DAMAGE_LEN:
		return true;
	case MODEL_TX_HANG:
		return value <= MODEL_HANG_PORT;
	case MODEL_LINK_MBPS:
		return !value || value == 100 || value == 1000 ||
		       value == FULL_MBPS;
	}
	return knob < MODEL_KNOBS && value <= 1;
}

static int set_knob(struct nic *n, u32 knob, u32 value)
{
	if (!knob_takes(knob, value))
		return -EINVAL;
	if (knob == MODEL_TX_HANG)
		tx_hang_queues(n, value == MODEL_HANG_QUEUES);
	if (n->knob[knob] == value)
		return 0;
	n->knob[knob] = value;
	/* A card loses its state when pulled, and starts afresh when back. */
	if (knob == MODEL_REMOVED) {
		phy_reset(n);
		mac_reset(n);
	}
	if (knob == MODEL_LINK_MBPS)
		link_retrain(n);
	if (knob == MODEL_PAUSE_PEER && nic_ports[!n->port])
		pause_update(nic_ports[!n->port]);
	link_update(n);
	return 0;
}

static void restore(struct nic *n)
{
	source_stop(n);
	/* Frames that this releases still meet the old wire and sink. */
	for (int knob = MODEL_KNOBS - 1; knob >= 0; knob--)
		set_knob(n, knob, 0);
	n->sink.want = (struct model_sink){};
}

/* Frames still inside the port stay on the books, so that the sums hold. */
static void clear(struct nic *n)
{
	struct model_counters old = n->count;

	n->count = (struct model_counters){
		.source_running = old.source_running,
		.link_up = old.link_up,
		.no_autoneg = old.no_autoneg,
		.rx_wire = old.rx_waiting,
		.rx_waiting = old.rx_waiting,
		.tx_queued = old.tx_waiting,
		.tx_waiting = old.tx_waiting,
	};
	sink_forget(n);
}

static int inject(struct nic *n, const u8 *data, u32 len)
{
	u8 frame[MODEL_MAX_FRAME] = {};

	if (len < ETH_HLEN || len > MODEL_MAX_FRAME)
		return -EINVAL;
	memcpy(frame, data, len);
	rx_frame(n, frame, MAX(len, MODEL_MIN_FRAME), false);
	return 0;
}

static int peek(struct nic *n, u32 *reg)
{
	u32 offset = qatomic_read(reg);

	if (offset % 4 || offset >= REGS_SIZE)
		return -EINVAL;
	*reg = mac_peek(n, offset);
	return 0;
}

static int execute(struct nic *n, u32 command, struct model_mailbox *box)
{
	switch (command) {
	case MODEL_CMD_RESTORE:
		restore(n);
		return 0;
	case MODEL_CMD_CLEAR:
		clear(n);
		return 0;
	case MODEL_CMD_COUNTERS:
		box->counters = n->count;
		return 0;
	case MODEL_CMD_SET:
		return set_knob(n, box->set.knob, box->set.value);
	case MODEL_CMD_START:
		return source_start(n, &box->source);
	case MODEL_CMD_STOP:
		source_stop(n);
		return 0;
	case MODEL_CMD_SINK:
		n->sink.want = box->sink;
		return 0;
	case MODEL_CMD_INJECT:
		return inject(n, box->frame.data, box->frame.len);
	case MODEL_CMD_LAST_FRAME:
		box->frame.len = n->sink.last_len;
		memcpy(box->frame.data, n->sink.last, n->sink.last_len);
		return 0;
	case MODEL_CMD_WINDOW_OPEN:
		window_open();
		return 0;
	case MODEL_CMD_WINDOW_CLOSE:
		window_close();
		return 0;
	case MODEL_CMD_WINDOW:
		box->window = *window_result();
		return 0;
	case MODEL_CMD_PCIE_ERROR:
		return pci_report_error(n, box->pcie_error);
	case MODEL_CMD_REGISTER:
		return peek(n, &box->reg);
	case MODEL_CMD_TRY_WRITE:
		box->access = dma_try_write(n, n->last_buffer);
		return n->last_buffer ? 0 : -ENODATA;
	}
	return -ENOTTY;
}

static void doorbell_write(void *opaque, hwaddr offset, u64 command,
			   unsigned int size)
{
	struct ctl *ctl = opaque;
	struct model_mailbox *box = memory_region_get_ram_ptr(&ctl->mailbox);
	u32 port = qatomic_read(&box->port);

	if (port < MODEL_PORTS && nic_ports[port])
		box->error = execute(nic_ports[port], command, box);
	else
		box->error = -ENODEV;
}

static u64 doorbell_read(void *opaque, hwaddr offset, unsigned int size)
{
	return 0;
}

static const MemoryRegionOps doorbell_ops = {
	.read = doorbell_read,
	.write = doorbell_write,
	.endianness = DEVICE_LITTLE_ENDIAN,
	.valid = { .min_access_size = 4, .max_access_size = 4 },
};

static void ctl_realize(PCIDevice *pci, Error **errp)
{
	struct ctl *ctl = container_of(pci, struct ctl, pci);

	if (ctl->probe && !probe_load(ctl->probe, errp))
		return;
	if (!memory_region_init_ram(&ctl->mailbox, OBJECT(ctl), "ixgbe-mailbox",
				    MODEL_MAILBOX_SIZE, errp))
		return;
	memory_region_init_io(&ctl->doorbell, OBJECT(ctl), &doorbell_ops, ctl,
			      "ixgbe-doorbell", MODEL_DOORBELL_SIZE);
	pci_register_bar(pci, 0, PCI_BASE_ADDRESS_SPACE_MEMORY, &ctl->doorbell);
	pci_register_bar(pci, 1, PCI_BASE_ADDRESS_SPACE_MEMORY, &ctl->mailbox);
}

static const Property properties[] = {
	DEFINE_PROP_STRING("probe", struct ctl, probe),
};

static void ctl_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = ctl_realize;
	pci->vendor_id = MODEL_CTL_VENDOR;
	pci->device_id = MODEL_CTL_DEVICE;
	pci->class_id = PCI_CLASS_SYSTEM_OTHER;
	DEVICE_CLASS(class)->desc = "Test controls of the 82599 model";
	DEVICE_CLASS(class)->hotpluggable = false;
	device_class_set_props(DEVICE_CLASS(class), properties);
}

static const TypeInfo types[] = {
	{
		.name = "ixgbe-ctl",
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct ctl),
		.class_init = ctl_class_init,
		.interfaces = (InterfaceInfo[]) {
			{ INTERFACE_CONVENTIONAL_PCI_DEVICE }, { }
		},
	},
};

DEFINE_TYPES(types)
