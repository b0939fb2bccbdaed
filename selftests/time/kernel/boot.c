// SPDX-License-Identifier: GPL-2.0
/* Brings the ports up as the kernel would: module init, probe, attach, open. */
#include <linux/filter.h>
#include <linux/rtnetlink.h>

#include "glue.h"

#define DEVICE_82599_KX4	0x10f7

struct bench *bench;

static struct net_device *ports[BENCH_PORTS];
static struct napi_struct *napis[BENCH_PORTS];
static struct pci_driver *driver;

int standin___pci_register_driver(struct pci_driver *registered)
{
	driver = registered;
	return 0;
}

int standin_register_netdev(struct net_device *netdev)
{
	struct netdev_notifier_info info = { .dev = netdev };
	int port = PCI_FUNC(to_pci_dev(netdev->dev.parent)->devfn);

	ports[port] = netdev;
	netdev->ifindex = port + 1;
	netdev->reg_state = NETREG_REGISTERED;
	set_bit(__LINK_STATE_PRESENT, &netdev->state);
	dev_map_notification(NULL, NETDEV_REGISTER, &info);
	return 0;
}

struct net_device *standin_dev_get_by_index(struct net *net, int ifindex)
{
	return ports[ifindex - 1];
}

static void start_cpu(unsigned long percpu)
{
	__per_cpu_offset[0] = percpu;
	this_cpu_write(this_cpu_off, percpu);
	preempt_count_set(0);
	clear_preempt_need_resched();
	nr_cpu_ids = 1;
	set_cpu_possible(0, true);
	set_cpu_present(0, true);
	set_cpu_online(0, true);
}

static void probe(int port)
{
	struct pci_dev *pdev = glue_alloc(sizeof(*pdev));

	pdev->bus = glue_alloc(sizeof(*pdev->bus));
	pdev->bus->sysdata = glue_alloc(sizeof(struct pci_sysdata));
	INIT_LIST_HEAD(&pdev->bus->devices);
	pdev->devfn = PCI_DEVFN(0, port);
	pdev->vendor = PCI_VENDOR_ID_INTEL;
	pdev->device = DEVICE_82599_KX4;
	pdev->resource[0] = DEFINE_RES_MEM((unsigned long)bench->bar[port],
					   BENCH_BAR_SIZE);
	device_initialize(&pdev->dev);
	pdev->dev.init_name = "port";
	pdev->dev.dma_mask = &pdev->dma_mask;
	pdev->dev.dma_parms = &pdev->dma_parms;

	glue_must(driver->probe(pdev, pci_match_id(driver->id_table, pdev)),
		  "probe");
}

static void open(int port, struct bpf_prog *prog)
{
	struct netdev_bpf attach = { .command = XDP_SETUP_PROG, .prog = prog };
	struct net_device *netdev = ports[port];

	rtnl_lock();
	glue_must(netdev->netdev_ops->ndo_bpf(netdev, &attach), "ndo_bpf");
	__rtnl_unlock();
	if (glue_has_socket())
		glue_socket_bind(netdev);

	rtnl_lock();
	set_bit(__LINK_STATE_START, &netdev->state);
	glue_must(netdev->netdev_ops->ndo_open(netdev), "ndo_open");
	netdev->flags |= IFF_UP;
	clear_bit(__LINK_STATE_NOCARRIER, &netdev->state);
	__rtnl_unlock();

	if (!list_is_singular(&netdev->napi_list))
		glue_fail("a port on one CPU should have one NAPI");
	napis[port] = list_first_entry(&netdev->napi_list, struct napi_struct,
				       dev_list);
}

static __always_inline int poll_napi(struct napi_struct *napi)
{
	__set_bit(NAPI_STATE_SCHED, &napi->state);
	napi->list_owner = 0;
	return napi->poll(napi, BENCH_BUDGET);
}

/* A second port has to be polled too, for the frames that it has sent. */
static int poll(void)
{
	struct bpf_net_context context;
	int frames;

	__preempt_count_add(SOFTIRQ_OFFSET);
	bpf_net_ctx_set(&context);
	frames = poll_napi(napis[0]);
	if (napis[1])
		poll_napi(napis[1]);
	bpf_net_ctx_clear(&context);
	__preempt_count_sub(SOFTIRQ_OFFSET);
	return frames;
}

static int poll_and_serve(void)
{
	poll();
	return glue_socket_serve();
}

void glue_start(struct bench *wanted, unsigned long percpu)
{
	struct bpf_prog *prog;
	int port;

	bench = wanted;
	start_cpu(percpu);
	glue_memory_init();
	glue_must(init_module(), "the module's init");

	prog = glue_program();
	for (port = 0; port < bench->ports; port++) {
		probe(port);
		open(port, prog);
	}
	glue_program_target(ports[bench->ports - 1]);

	bench->poll = glue_has_socket() ? poll_and_serve : poll;
	bench->between = glue_run_work;
	bench->expire = glue_expire_timers;
}
