// SPDX-License-Identifier: GPL-2.0
#include "driver.h"

#include <glob.h>
#include <limits.h>
#include <sys/syscall.h>

#include "ethtool.h"
#include "file.h"
#include "tool.h"

#define PCI_DRIVER	"/sys/bus/pci/drivers/ixgbe"

enum dma_mode dma_mode_of(const struct port *port)
{
	char text[4096];

	if (!file_try_read(text, sizeof(text),
			   "/sys/bus/pci/devices/%s/iommu_group/type",
			   port->pci) && !strncmp(text, "DMA", 3))
		return DMA_IOMMU;

	must_succeed(file_try_read(text, sizeof(text), "/proc/cmdline"),
		     "read the kernel's command line");
	for (char *word = strtok(text, " "); word; word = strtok(NULL, " "))
		if (strstr(word, "swiotlb=") == word && strstr(word, "force") &&
		    !strstr(word, "noforce"))
			return DMA_BOUNCE;
	return DMA_DIRECT;
}

/* A kernel that debugs the DMA API has to see every mapping. */
bool direct_tier_applies(const struct port *port)
{
	return dma_mode_of(port) == DMA_DIRECT &&
	       access("/sys/kernel/debug/dma-api", F_OK);
}

/* The register dump's version has the driver's own number for the family. */
enum mac_type mac_type(const struct port *port)
{
	struct ethtool_regs *regs;

	regs = case_alloc(sizeof(*regs) + ethtool_driver(port).regdump_len);
	regs->cmd = ETHTOOL_GREGS;
	regs->len = ethtool_driver(port).regdump_len;
	must_succeed(ethtool_try(port, regs), "read the registers");
	return regs->version >> 24;
}

bool is_82599(const struct port *port)
{
	return mac_type(port) == MAC_82599;
}

bool is_x550(const struct port *port)
{
	return mac_type(port) >= MAC_X550;
}

void driver_unbind(const struct port *port)
{
	must_succeed(file_try_write(port->pci, PCI_DRIVER "/unbind"),
		     "unbind %s", port->pci);
}

static bool find_interface(const struct port *port, char *name)
{
	char pattern[PATH_MAX];
	glob_t found;

	snprintf(pattern, sizeof(pattern), PCI_DRIVER "/%s/net/*", port->pci);
	if (glob(pattern, 0, NULL, &found))
		return false;
	snprintf(name, IFNAMSIZ, "%s", strrchr(found.gl_pathv[0], '/') + 1);
	globfree(&found);
	return true;
}

void driver_bind(struct port *port)
{
	struct port old = *port;
	char name[IFNAMSIZ];

	if (!find_interface(port, name)) {
		must_succeed(file_try_write(port->pci, PCI_DRIVER "/bind"),
			     "bind %s", port->pci);
		WAIT_FOR(find_interface(port, name));
	}
	port_open(port, name);
	if (strcmp(name, old.name))
		port_rename(port, old.name);
}

const char *driver_file(enum driver driver)
{
	const char *variable = driver == DRIVER_BULK ? "IXGBE_KO" :
			       "IXGBE_STOCK_KO";
	const char *file = getenv(variable);

	if (!file || !*file)
		skip("%s is not set", variable);
	return file;
}

void driver_unload(void)
{
	if (syscall(SYS_delete_module, "ixgbe", 0) && errno != ENOENT)
		must(-1, "unload ixgbe");
}

/* insmod knows every compression that a distribution may have used. */
void driver_load(enum driver driver)
{
	const char *argv[3] = { "insmod", driver_file(driver) };

	driver_unload();
	if (!tool_succeeds(argv))
		fail("insmod %s failed", argv[1]);
}
