// SPDX-License-Identifier: GPL-2.0
#include "vf.h"

#include <glob.h>
#include <limits.h>
#include <linux/rtnetlink.h>
#include <sys/syscall.h>

#include "driver.h"
#include "file.h"
#include "tool.h"

#define DEVICE		"/sys/bus/pci/devices/%s"
#define VF_DRIVER	"ixgbevf"

static void unload_driver(void *unused)
{
	must(syscall(SYS_delete_module, VF_DRIVER, 0), "unload " VF_DRIVER);
}

/* It would otherwise probe the VFs of the programs that follow. */
static void load_driver(void)
{
	static const char * const modprobe[] = { "modprobe", VF_DRIVER, NULL };

	if (!access("/sys/bus/pci/drivers/" VF_DRIVER, F_OK))
		return;
	if (!tool_succeeds(modprobe))
		skip("the kernel has no " VF_DRIVER);
	defer_to_exit(unload_driver, NULL);
}

int vfs_try_count(const struct port *pf, unsigned int count)
{
	char text[16];

	snprintf(text, sizeof(text), "%u", count);
	return file_try_write(text, DEVICE "/sriov_numvfs", pf->pci);
}

unsigned int vfs_count(const struct port *pf)
{
	return file_number(DEVICE "/sriov_numvfs", pf->pci);
}

/* A port that has had VFs refuses LRO until it is probed anew. */
static void remove_vfs(void *arg)
{
	struct port *pf = *(struct port **)arg;

	must_succeed(vfs_try_count(pf, 0), "%s: remove the VFs", pf->name);
	driver_unbind(pf);
	driver_bind(pf);
}

int vfs_try_set(struct port *pf, unsigned int count, enum vf_probing probing)
{
	struct port **owner;

	if (!count)
		return vfs_try_count(pf, 0);
	if (probing == VFS_PROBED)
		load_driver();
	file_override(probing == VFS_PROBED, DEVICE "/sriov_drivers_autoprobe",
		      pf->pci);
	owner = case_alloc(sizeof(*owner));
	*owner = pf;
	defer(remove_vfs, owner);
	return vfs_try_count(pf, count);
}

void vfs_set(struct port *pf, unsigned int count, enum vf_probing probing)
{
	must_succeed(vfs_try_set(pf, count, probing), "%s: set %u VFs",
		     pf->name, count);
}

static bool find_interface(const char *device, char *name)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/net/*", device);
	if (glob(pattern, 0, NULL, &found))
		return false;
	snprintf(name, IFNAMSIZ, "%s", strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	return true;
}

/* Only a VF that names its driver can be bound while probing is off. */
static void probe(const char *device)
{
	char path[PATH_MAX];

	load_driver();
	must(realpath(device, path) ? 0 : -1, "find %s", device);
	must_succeed(file_try_write(VF_DRIVER, "%s/driver_override", path),
		     "name the driver of %s", device);
	must_succeed(file_try_write(strrchr(path, '/') + 1,
				    "/sys/bus/pci/drivers/" VF_DRIVER "/bind"),
		     "bind %s", device);
}

struct port *vf_open(const struct port *pf, unsigned int index)
{
	struct port *vf = case_alloc(sizeof(*vf));
	char device[128], name[IFNAMSIZ];

	snprintf(device, sizeof(device), DEVICE "/virtfn%u", pf->pci, index);
	if (!find_interface(device, name)) {
		probe(device);
		WAIT_FOR(find_interface(device, name));
	}
	port_open(vf, name);
	/* Router solicitations would show in the counters under test. */
	file_try_write("1", "/proc/sys/net/ipv6/conf/%s/disable_ipv6", name);
	return vf;
}

void vf_up(const struct port *vf, const struct port *other)
{
	port_set_up(vf, true);
	wire_probe(vf, other);
	wire_probe(other, vf);
}

void vf_reset_function(const struct port *vf)
{
	must_succeed(file_try_write("1", DEVICE "/reset", vf->pci), "reset %s",
		     vf->name);
}

static void configure(const struct port *pf, int type, const void *setting,
		      size_t size)
{
	struct nlmsghdr *request;
	struct nlattr *list, *one;
	struct ifinfomsg *info;

	request = nl_request(RTM_SETLINK, 0, sizeof(*info));
	info = mnl_nlmsg_get_payload(request);
	info->ifi_index = pf->ifindex;
	list = mnl_attr_nest_start(request, IFLA_VFINFO_LIST);
	one = mnl_attr_nest_start(request, IFLA_VF_INFO);
	mnl_attr_put(request, type, size, setting);
	mnl_attr_nest_end(request, one);
	mnl_attr_nest_end(request, list);
	must_succeed(nl_talk(NETLINK_ROUTE, request, NULL, NULL),
		     "%s: change setting %d of a VF", pf->name, type);
}

void vf_set_spoof_check(const struct port *pf, unsigned int index, bool on)
{
	struct ifla_vf_spoofchk setting = { index, on };

	configure(pf, IFLA_VF_SPOOFCHK, &setting, sizeof(setting));
}

void vf_set_trust(const struct port *pf, unsigned int index, bool on)
{
	struct ifla_vf_trust setting = { index, on };

	configure(pf, IFLA_VF_TRUST, &setting, sizeof(setting));
}

void vf_set_vlan(const struct port *pf, unsigned int index, unsigned int id)
{
	struct ifla_vf_vlan setting = { index, id };

	configure(pf, IFLA_VF_VLAN, &setting, sizeof(setting));
}
