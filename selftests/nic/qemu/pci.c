// SPDX-License-Identifier: GPL-2.0
/* A port as a PCI Express function */
#include "iov.h"

#include "hw/pci/msi.h"
#include "hw/pci/msix.h"
#include "hw/pci/pci_bridge.h"
#include "hw/pci/pcie.h"
#include "hw/qdev-properties.h"
#include "qapi/error.h"

#define TYPE_PORT	"ixgbe-82599"

/* The stock driver reads some of these by offset. */
#define CAP_PM		0x40
#define CAP_MSI		0x50
#define CAP_MSIX	0x70
#define CAP_EXPRESS	0xa0
#define CAP_EXPRESS_E610	0x70
#define CAP_MSIX_E610	0xb0
#define CAP_AER		0x100
#define CAP_ARI		0x150
#define CAP_SRIOV	0x160

#define MSIX_BAR	4
#define MSIX_BAR_SIZE	0x4000
#define MSIX_PBA	0x2000

struct nic *nic_ports[MODEL_PORTS];

static struct nic *to_nic(PCIDevice *pci)
{
	return container_of(pci, struct nic, pci);
}

static u32 config_read(PCIDevice *pci, u32 addr, int len)
{
	if (to_nic(pci)->knob[MODEL_REMOVED])
		return MAKE_64BIT_MASK(0, len * 8);
	return pci_default_read_config(pci, addr, len);
}

static void config_write(PCIDevice *pci, u32 addr, u32 value, int len)
{
	struct nic *n = to_nic(pci);

	if (n->knob[MODEL_REMOVED])
		return;
	pci_default_write_config(pci, addr, value, len);
	pcie_cap_flr_write_config(pci, addr, value, len);
	pcie_aer_write_config(pci, addr, value, len);
	if (addr == PCI_COMMAND) {
		tx_resume(n);
		rx_resume(n);
	}
}

/*
 * By default a completion timeout is not fatal, and a protocol error of the
 * data link is. After that one the card gets nothing across until it is reset.
 */
int pci_report_error(struct nic *n, u32 error)
{
	PCIEAERErr report = {
		.status = error == MODEL_PCIE_FATAL ? PCI_ERR_UNC_DLP :
						      PCI_ERR_UNC_COMP_TIME,
		.source_id = pci_requester_id(&n->pci),
	};

	if (error > MODEL_PCIE_FATAL)
		return -EINVAL;
	for (int i = 0; i < MODEL_PORTS && error == MODEL_PCIE_FATAL; i++)
		if (nic_ports[i] &&
		    pci_get_bus(&nic_ports[i]->pci) == pci_get_bus(&n->pci))
			nic_ports[i]->frozen = true;
	return pcie_aer_inject_error(&n->pci, &report);
}

static bool add_capabilities(struct nic *n, Error **errp)
{
	bool e610 = n->card->medium == MEDIUM_ADMIN;
	PCIDevice *pci = &n->pci;

	if (pci_pm_init(pci, CAP_PM, errp) < 0 ||
	    msi_init(pci, CAP_MSI, 1, true, true, errp) ||
	    msix_init(pci, VECTORS, &n->msix_bar, MSIX_BAR, 0, &n->msix_bar,
		      MSIX_BAR, MSIX_PBA, e610 ? CAP_MSIX_E610 : CAP_MSIX,
		      errp))
		return false;
	pci_set_word(pci->config + CAP_PM + PCI_PM_PMC, 3);
	pci_set_word(pci->wmask + CAP_PM + PCI_PM_CTRL, PCI_PM_CTRL_STATE_MASK);
	pci->config[PCI_INTERRUPT_PIN] = 1 + PCI_FUNC(pci->devfn);
	for (int v = 0; v < VECTORS; v++)
		msix_vector_use(pci, v);

	pcie_endpoint_cap_init(pci, e610 ? CAP_EXPRESS_E610 : CAP_EXPRESS);
	if (n->card->mac == MAC_X550)
		pcie_cap_fill_link_ep_usp(pci, QEMU_PCI_EXP_LNK_X4,
					  QEMU_PCI_EXP_LNK_8GT);
	else
		pcie_cap_fill_link_ep_usp(pci, QEMU_PCI_EXP_LNK_X8,
					  QEMU_PCI_EXP_LNK_5GT);
	pcie_cap_flr_init(pci);
	pcie_cap_deverr_init(pci);
	if (pcie_aer_init(pci, 1, CAP_AER, PCI_ERR_SIZEOF, errp) < 0)
		return false;
	pcie_ari_init(pci, CAP_ARI);
	/* With ARI, function 1 is found only if function 0 names it. */
	if (pci->cap_present & QEMU_PCI_CAP_MULTIFUNCTION)
		pci->config[CAP_ARI + PCI_ARI_CAP + 1] = 1;
	return vf_pci_add(n, CAP_SRIOV, errp);
}

/* QEMU leaves this to native hot-plug, but Linux waits for it after a reset. */
static void show_link_active(struct nic *n)
{
	PCIDevice *root = pci_bridge_get_device(pci_get_bus(&n->pci));

	if (root && pci_is_express(root))
		pci_word_test_and_set_mask(root->config + root->exp.exp_cap +
					   PCI_EXP_LNKSTA,
					   PCI_EXP_LNKSTA_DLLLA);
}

static void port_realize(PCIDevice *pci, Error **errp)
{
	struct nic *n = to_nic(pci);

	n->card = card_find(n->card_name);
	if (!n->card) {
		error_setg(errp, "there is no card '%s'", n->card_name);
		return;
	}
	pci_config_set_device_id(pci->config, n->card->id);

	/* In the order of the command line, on one card or on two */
	n->port = !!nic_ports[0];
	if (nic_ports[n->port]) {
		error_setg(errp, "a machine has only two ports");
		return;
	}

	memory_region_init_io(&n->bar, OBJECT(n), &mac_ops, n, "ixgbe",
			      n->card->medium == MEDIUM_ADMIN ?
			      ADMIN_BAR0_SIZE : BAR0_SIZE);
	memory_region_init(&n->msix_bar, OBJECT(n), "ixgbe-msix",
			   MSIX_BAR_SIZE);
	pci_register_bar(pci, 0, PCI_BASE_ADDRESS_MEM_TYPE_64, &n->bar);
	pci_register_bar(pci, MSIX_BAR, PCI_BASE_ADDRESS_MEM_TYPE_64,
			 &n->msix_bar);
	if (!add_capabilities(n, errp))
		return;

	link_init(n);
	pause_init(n);
	irq_init(n);
	tx_init(n);
	rx_init(n);
	fdir_init(n);
	rsc_init(n);
	source_init(n);
	sink_init(n);
	nic_ports[n->port] = n;
}

static void port_reset(Object *obj, ResetType type)
{
	struct nic *n = to_nic(PCI_DEVICE(obj));

	n->frozen = false;
	show_link_active(n);
	pcie_cap_deverr_reset(&n->pci);
	phy_reset(n);
	kr_reset(n);
	admin_link_reset(n);
	mac_reset(n);
}

static const Property properties[] = {
	DEFINE_PROP_STRING("card", struct nic, card_name),
};

static void port_class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = port_realize;
	pci->config_read = config_read;
	pci->config_write = config_write;
	pci->vendor_id = PCI_VENDOR_ID_INTEL;
	pci->device_id = card_find(NULL)->id;
	pci->revision = 1;
	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	RESETTABLE_CLASS(class)->phases.hold = port_reset;
	DEVICE_CLASS(class)->desc = "Intel 10G port";
	device_class_set_props(DEVICE_CLASS(class), properties);
	DEVICE_CLASS(class)->hotpluggable = false;
}

static InterfaceInfo express[] = { { INTERFACE_PCIE_DEVICE }, { } };

static const TypeInfo types[] = {
	{
		.name = TYPE_PORT,
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct nic),
		.class_init = port_class_init,
		.interfaces = express,
	},
};

DEFINE_TYPES(types)
