// SPDX-License-Identifier: GPL-2.0
/* A VF as a PCI Express function (7.8.2) */
#include "iov.h"

#include "exec/address-spaces.h"
#include "hw/pci/msix.h"
#include "hw/pci/pcie.h"
#include "hw/pci/pcie_sriov.h"

#define TYPE_VF		"ixgbe-82599-vf"

/* With ARI, the two ports' VFs take turns from function 128 on (Table 7-63). */
#define VF_OFFSET	0x80
#define VF_STRIDE	2

#define CAP_MSIX	0x70
#define CAP_EXPRESS	0xa0
#define CAP_ARI		0x100

/* Table 7-62 */
#define BAR_TYPE	PCI_BASE_ADDRESS_MEM_TYPE_64
#define MSIX_BAR	3
#define MSIX_PBA	0x2000

static struct vf *to_vf(PCIDevice *pci)
{
	return container_of(pci, struct vf, pci);
}

bool vf_is_master(const struct vf *vf)
{
	return vf->pci.config[PCI_COMMAND] & PCI_COMMAND_MASTER;
}

static u32 config_read(PCIDevice *pci, u32 addr, int len)
{
	if (to_vf(pci)->nic->knob[MODEL_REMOVED])
		return MAKE_64BIT_MASK(0, len * 8);
	return pci_default_read_config(pci, addr, len);
}

static void config_write(PCIDevice *pci, u32 addr, u32 value, int len)
{
	u8 *control = pci->config + CAP_EXPRESS + PCI_EXP_DEVCTL;
	struct vf *vf = to_vf(pci);
	bool was_master = vf_is_master(vf);
	bool resets;

	if (vf->nic->knob[MODEL_REMOVED])
		return;
	pci_default_write_config(pci, addr, value, len);
	resets = pci_get_word(control) & PCI_EXP_DEVCTL_BCR_FLR;
	pcie_cap_flr_write_config(pci, addr, value, len);
	if (resets)
		mailbox_report_reset(vf);
	/* 8.2.2.22.13 */
	if (was_master && !vf_is_master(vf))
		vf_close_pool(vf);
}

/*
 * An IOMMU gives each VF its own view of memory, and QEMU rebuilds every view
 * whenever any changes. That costs seconds a boot, unless idle ones are off.
 */
static void show_memory(PCIDevice *pci)
{
	AddressSpace *view = pci_device_iommu_address_space(pci);

	if (view != &address_space_memory)
		memory_region_set_enabled(view->root, pci->enabled);
}

/* QEMU also resets a VF when it appears or goes away. */
static void function_reset(Object *obj, ResetType type)
{
	struct vf *vf = to_vf(PCI_DEVICE(obj));

	vf_reset(vf);
	iov_assign_queues(vf->nic);
	show_memory(&vf->pci);
}

static void realize(PCIDevice *pci, Error **errp)
{
	struct vf *vf = to_vf(pci);

	vf->nic = container_of(pcie_sriov_get_pf(pci), struct nic, pci);
	vf->pool = pcie_sriov_vf_number(pci);
	vf->nic->vf[vf->pool] = vf;
	vf_irq_init(vf);

	memory_region_init_io(&vf->bar, OBJECT(vf), &vf_ops, vf, "ixgbevf",
			      VF_BAR_SIZE);
	memory_region_init(&vf->msix_bar, OBJECT(vf), "ixgbevf-msix",
			   VF_BAR_SIZE);
	pci_register_bar(pci, 0, BAR_TYPE, &vf->bar);
	pci_register_bar(pci, MSIX_BAR, BAR_TYPE, &vf->msix_bar);
	if (msix_init(pci, VF_VECTORS, &vf->msix_bar, MSIX_BAR, 0,
		      &vf->msix_bar, MSIX_BAR, MSIX_PBA, CAP_MSIX, errp))
		return;
	for (int v = 0; v < VF_VECTORS; v++)
		msix_vector_use(pci, v);
	pcie_endpoint_cap_init(pci, CAP_EXPRESS);
	pcie_cap_flr_init(pci);
	pcie_ari_init(pci, CAP_ARI);
}

/* Gives a port its SR-IOV capability, and all the VFs that it can enable. */
bool vf_pci_add(struct nic *n, u16 capability, Error **errp)
{
	bool added;

	/* Otherwise QEMU works out its memory map anew for each. */
	memory_region_transaction_begin();
	added = pcie_sriov_pf_init(&n->pci, capability, TYPE_VF, n->card->vf_id,
				   VFS, VFS, VF_OFFSET, VF_STRIDE, errp);
	memory_region_transaction_commit();
	if (!added)
		return false;
	pcie_sriov_pf_init_vf_bar(&n->pci, 0, BAR_TYPE, VF_BAR_SIZE);
	pcie_sriov_pf_init_vf_bar(&n->pci, MSIX_BAR, BAR_TYPE, VF_BAR_SIZE);
	return true;
}

static void class_init(ObjectClass *class, void *data)
{
	PCIDeviceClass *pci = PCI_DEVICE_CLASS(class);

	pci->realize = realize;
	pci->config_read = config_read;
	pci->config_write = config_write;
	pci->vendor_id = PCI_VENDOR_ID_INTEL;
	pci->device_id = card_find(NULL)->vf_id;
	pci->revision = 1;
	pci->class_id = PCI_CLASS_NETWORK_ETHERNET;
	RESETTABLE_CLASS(class)->phases.hold = function_reset;
	DEVICE_CLASS(class)->user_creatable = false;
}

static const TypeInfo types[] = {
	{
		.name = TYPE_VF,
		.parent = TYPE_PCI_DEVICE,
		.instance_size = sizeof(struct vf),
		.class_init = class_init,
		.interfaces = (InterfaceInfo[]) {
			{ INTERFACE_PCIE_DEVICE }, { }
		},
	},
};

DEFINE_TYPES(types)
