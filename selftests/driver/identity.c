// SPDX-License-Identifier: GPL-2.0
/* The module stands in for the stock one, and can be told from it. */
#include "lib/path.h"

#define TEXT_MAX	8192

/* What a freshly probed port looks like from user space */
struct portrait {
	struct ethtool_gstrings *counters, *flags, *tests;
	struct ethtool_drvinfo driver;
	struct ethtool_ringparam rings;
	struct link_state link;
	unsigned int queues;
	__u32 flag_bits;
	char *features;
};

/* Run a command, and return what it prints. */
static char *output_of(const char *tool, const char *argument)
{
	char *text = case_alloc(TEXT_MAX);
	FILE *pipe;

	setenv("ARGUMENT", argument, 1);
	snprintf(text, TEXT_MAX, "%s \"$ARGUMENT\"", tool);
	pipe = popen(text, "r");
	CHECK(pipe);
	text[fread(text, 1, TEXT_MAX - 1, pipe)] = '\0';
	if (pclose(pipe))
		fail("%s %s failed", tool, argument);
	return text;
}

static void check_same_text(const char *ours, const char *stock)
{
	size_t at = 0;

	while (ours[at] && ours[at] == stock[at])
		at++;
	if (ours[at] == stock[at])
		return;
	while (at && ours[at - 1] != '\n')
		at--;
	fail("ours has \"%.*s\" where stock has \"%.*s\"",
	     (int)strcspn(ours + at, "\n"), ours + at,
	     (int)strcspn(stock + at, "\n"), stock + at);
}

static void module_field(long arg)
{
	char tool[32], *stock;

	snprintf(tool, sizeof(tool), "modinfo -F %s", (const char *)arg);
	stock = output_of(tool, driver_file(DRIVER_STOCK));
	CHECK(*stock);
	check_same_text(output_of(tool, driver_file(DRIVER_BULK)), stock);
}

static struct ethtool_gstrings *strings_of(int set)
{
	struct ethtool_gstrings *strings = ethtool_strings(&netif, set);

	defer(free, strings);
	return strings;
}

static struct portrait portray(enum driver driver)
{
	env_load_driver(driver);
	return (struct portrait){
		strings_of(ETH_SS_STATS), strings_of(ETH_SS_PRIV_FLAGS),
		strings_of(ETH_SS_TEST), ethtool_driver(&netif),
		rings_get(&netif), port_state(&netif), queues_get(&netif),
		flags_get(&netif), output_of("ethtool -k", netif.name),
	};
}

/* Ours come after stock's, so that scripts which go by position still work. */
static void check_starts_with(const struct ethtool_gstrings *ours,
			      const struct ethtool_gstrings *stock)
{
	CHECK_GE(ours->len, stock->len);
	for (unsigned int i = 0; i < stock->len; i++)
		check_same_text(string_at(ours, i), string_at(stock, i));
}

/* Takes out the line of the one feature that only ours can change. */
static char *without_loopback(char *features)
{
	char *line = strstr(features, "\nloopback: off");
	char *next;

	CHECK(line);
	next = strchrnul(line + 1, '\n');
	memmove(line, next, strlen(next) + 1);
	return features;
}

static void same_as_stock(long unused)
{
	struct portrait stock, ours;
	unsigned int own_flags = 0;

	ENV();
	stock = portray(DRIVER_STOCK);
	ours = portray(DRIVER_BULK);

	check_same_text(ours.driver.driver, stock.driver.driver);
	check_same_text(ours.driver.fw_version, stock.driver.fw_version);
	CHECK_EQ(ours.driver.regdump_len, stock.driver.regdump_len);
	check_same_text(without_loopback(ours.features),
			without_loopback(stock.features));
	CHECK(!memcmp(&ours.rings, &stock.rings, sizeof(ours.rings)));
	CHECK(!memcmp(ours.link.mac, stock.link.mac, ETH_ALEN));
	CHECK_EQ(ours.link.mtu, stock.link.mtu);
	CHECK_EQ(ours.queues, stock.queues);

	check_starts_with(ours.counters, stock.counters);
	check_starts_with(ours.tests, stock.tests);
	check_starts_with(ours.flags, stock.flags);
	for (; bulk_flags[own_flags]; own_flags++)
		CHECK_EQ(string_index(ours.flags, bulk_flags[own_flags]),
			 stock.flags->len + own_flags);
	CHECK_EQ(ours.flag_bits,
		 stock.flag_bits | (BIT(own_flags) - 1) << stock.flags->len);
	for (int i = 0; opt_in_flags[i]; i++, own_flags++)
		CHECK_NE(string_index(ours.flags, opt_in_flags[i]), -1);
	CHECK_EQ(ours.flags->len, stock.flags->len + own_flags);
}

static void told_apart(long unused)
{
	char loaded[64];

	ENV();
	must_succeed(file_try_read(loaded, sizeof(loaded),
				   "/sys/module/ixgbe/version"),
		     "read the module's version");
	CHECK(!strncmp(loaded, "bulk-", strlen("bulk-")));
	check_same_text(ethtool_driver(&netif).version, loaded);
}

/* A name that fills its 32 bytes has been cut short, or has no end. */
static void counter_names(long unused)
{
	struct ethtool_gstrings *names;

	ENV(.queues = 64);
	names = strings_of(ETH_SS_STATS);
	for (unsigned int i = 0; i < names->len; i++) {
		const char *name = string_at(names, i);

		context("counter %u, %.32s", i, name);
		CHECK(*name && memchr(name, '\0', ETH_GSTRING_LEN));
		CHECK_EQ(string_index(names, name), i);
	}
	counter_value(counters_read(&netif), "rx_queue_%u_xdp_redirect_failed",
		      queues_get(&netif) - 1);
}

static void dma_mode_is_logged(long unused)
{
	static const char * const modes[] = {
		[DMA_DIRECT] = "DMA mode direct",
		[DMA_IOMMU] = "DMA mode iommu",
		[DMA_BOUNCE] = "DMA mode bounce",
	};
	const char *line;
	int log;

	ENV();
	log = klog_open();
	driver_unbind(&netif);
	ENV();
	port_set_up(&netif, false);
	ENV();

	line = klog_find(log, netif.pci, "DMA mode");
	CHECK(line);
	if (dma_mode_of(&netif) != DMA_DIRECT || direct_tier_applies(&netif))
		CHECK_CONTAINS(line, modes[dma_mode_of(&netif)]);
	CHECK(!klog_find(log, netif.pci, "DMA mode"));
}

static void features_from_probe_on(long unused)
{
	ENV();
	netdev_xdp_features(&netif);
	driver_unbind(&netif);
	driver_bind(&netif);
	CHECK_EQ(netdev_xdp_features(&netif),
		 NETDEV_XDP_ACT_BASIC | NETDEV_XDP_ACT_REDIRECT |
		 NETDEV_XDP_ACT_NDO_XMIT | NETDEV_XDP_ACT_XSK_ZEROCOPY |
		 NETDEV_XDP_ACT_RX_SG | NETDEV_XDP_ACT_NDO_XMIT_SG);
}

int main(int argc, char **argv)
{
	static const char * const fields[] = { "name", "alias", "parm" };

	for (unsigned int i = 0; i < ARRAY_SIZE(fields); i++)
		ktap_add(module_field, (long)fields[i], "module_%s", fields[i]);
	ktap_add(told_apart, 0, "version");
	ktap_add(counter_names, 0, "counter_names");
	ktap_add(dma_mode_is_logged, 0, "dma_mode_is_logged");
	ktap_add(features_from_probe_on, 0, "features_from_probe_on");
	ktap_add(same_as_stock, 0, "same_as_stock");
	return ktap_run(argc, argv);
}
