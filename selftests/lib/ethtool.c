// SPDX-License-Identifier: GPL-2.0
#include "ethtool.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/net_tstamp.h>
#include <linux/sockios.h>
#include <sys/ioctl.h>

#define FEATURE_WORDS	8
#define RSS_TABLE_MAX	512
#define RSS_KEY_LEN	40
#define SELF_TESTS_MAX	32

int ethtool_try(const struct port *port, void *command)
{
	struct ifreq request = { .ifr_data = command };
	int sock = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	int err;

	if (sock < 0)
		return -errno;
	memcpy(request.ifr_name, port->name, IFNAMSIZ);
	err = ioctl(sock, SIOCETHTOOL, &request) < 0 ? -errno : 0;
	close(sock);
	return err;
}

static void ethtool(const struct port *port, void *command, const char *what)
{
	must_succeed(ethtool_try(port, command), "%s: %s", port->name, what);
}

struct ethtool_drvinfo ethtool_driver(const struct port *port)
{
	struct ethtool_drvinfo info = { .cmd = ETHTOOL_GDRVINFO };

	ethtool(port, &info, "read the driver's name");
	return info;
}

static unsigned int string_count(const struct port *port, int set)
{
	union {
		struct ethtool_sset_info info;
		char room[sizeof(struct ethtool_sset_info) + sizeof(__u32)];
	} u = { .info = { .cmd = ETHTOOL_GSSET_INFO, .sset_mask = BIT(set) } };

	ethtool(port, &u, "count strings");
	return u.info.sset_mask ? u.info.data[0] : 0;
}

int link_mbps(const struct port *port)
{
	struct ethtool_cmd link = { .cmd = ETHTOOL_GSET };

	ethtool(port, &link, "read the link's speed");
	return ethtool_cmd_speed(&link);
}

struct ethtool_gstrings *ethtool_strings(const struct port *port, int set)
{
	unsigned int count = string_count(port, set);
	struct ethtool_gstrings *strings;

	strings = calloc(1, sizeof(*strings) + count * ETH_GSTRING_LEN + 1);
	if (!strings)
		fail("out of memory");
	strings->cmd = ETHTOOL_GSTRINGS;
	strings->string_set = set;
	strings->len = count;
	ethtool(port, strings, "read strings");
	return strings;
}

const char *string_at(const struct ethtool_gstrings *strings, unsigned int i)
{
	return (const char *)strings->data + i * ETH_GSTRING_LEN;
}

int string_index(const struct ethtool_gstrings *strings, const char *name)
{
	for (unsigned int i = 0; i < strings->len; i++)
		if (!strncmp(string_at(strings, i), name, ETH_GSTRING_LEN))
			return i;
	return -1;
}

static int find_string(const struct port *port, int set, const char *name)
{
	struct ethtool_gstrings *strings = ethtool_strings(port, set);
	int index = string_index(strings, name);

	free(strings);
	return index;
}

__u32 flags_get(const struct port *port)
{
	struct ethtool_value value = { .cmd = ETHTOOL_GPFLAGS };

	ethtool(port, &value, "read the private flags");
	return value.data;
}

int flags_try(const struct port *port, __u32 bits)
{
	struct ethtool_value value = { .cmd = ETHTOOL_SPFLAGS, .data = bits };

	return ethtool_try(port, &value);
}

__u32 flag_bit(const struct port *port, const char *name)
{
	int index = find_string(port, ETH_SS_PRIV_FLAGS, name);

	return index < 0 ? 0 : BIT(index);
}

static __u32 existing_flag_bit(const struct port *port, const char *name)
{
	__u32 bit = flag_bit(port, name);

	if (!bit)
		fail("%s has no private flag %s", port->name, name);
	return bit;
}

bool flag_get(const struct port *port, const char *name)
{
	return flags_get(port) & existing_flag_bit(port, name);
}

int flag_try(const struct port *port, const char *name, bool on)
{
	__u32 bit = existing_flag_bit(port, name);

	return flags_try(port, (flags_get(port) & ~bit) | (on ? bit : 0));
}

void flag_set(const struct port *port, const char *name, bool on)
{
	must_succeed(flag_try(port, name, on), "%s: turn %s %s", port->name,
		     name, on ? "on" : "off");
}

static int try_tunable(const struct port *port, int cmd, int id, __u32 *value)
{
	union {
		struct ethtool_tunable head;
		char room[sizeof(struct ethtool_tunable) + sizeof(*value)];
	} u = { .head = { cmd, id, ETHTOOL_TUNABLE_U32, sizeof(*value) } };
	char *data = u.room + sizeof(u.head);
	int err;

	memcpy(data, value, sizeof(*value));
	err = ethtool_try(port, &u);
	memcpy(value, data, sizeof(*value));
	return err;
}

__u32 tunable_get(const struct port *port, int id)
{
	__u32 value = 0;

	must_succeed(try_tunable(port, ETHTOOL_GTUNABLE, id, &value),
		     "%s: read tunable %d", port->name, id);
	return value;
}

int tunable_try(const struct port *port, int id, __u32 value)
{
	return try_tunable(port, ETHTOOL_STUNABLE, id, &value);
}

void tunable_set(const struct port *port, int id, __u32 value)
{
	must_succeed(tunable_try(port, id, value), "%s: set tunable %d to %u",
		     port->name, id, value);
}

struct ethtool_ringparam rings_get(const struct port *port)
{
	struct ethtool_ringparam rings = { .cmd = ETHTOOL_GRINGPARAM };

	ethtool(port, &rings, "read the ring sizes");
	return rings;
}

int rings_try(const struct port *port, unsigned int rx, unsigned int tx)
{
	struct ethtool_ringparam rings = rings_get(port);

	rings.cmd = ETHTOOL_SRINGPARAM;
	rings.rx_pending = rx;
	rings.tx_pending = tx;
	return ethtool_try(port, &rings);
}

void rings_set(const struct port *port, unsigned int rx, unsigned int tx)
{
	must_succeed(rings_try(port, rx, tx), "%s: set rings to %u and %u",
		     port->name, rx, tx);
}

static struct ethtool_channels channels_get(const struct port *port)
{
	struct ethtool_channels channels = { .cmd = ETHTOOL_GCHANNELS };

	ethtool(port, &channels, "read the channels");
	return channels;
}

unsigned int queues_get(const struct port *port)
{
	return channels_get(port).combined_count;
}

unsigned int queues_max(const struct port *port)
{
	return channels_get(port).max_combined;
}

int queues_try(const struct port *port, unsigned int count)
{
	struct ethtool_channels channels = channels_get(port);

	channels.cmd = ETHTOOL_SCHANNELS;
	channels.combined_count = count;
	return ethtool_try(port, &channels);
}

void queues_set(const struct port *port, unsigned int count)
{
	must_succeed(queues_try(port, count), "%s: set %u queues", port->name,
		     count);
}

static int feature_index(const struct port *port, const char *name)
{
	int index = find_string(port, ETH_SS_FEATURES, name);

	if (index < 0)
		fail("the kernel has no feature %s", name);
	return index;
}

bool feature_get(const struct port *port, const char *name)
{
	int index = feature_index(port, name);
	union {
		struct ethtool_gfeatures head;
		char room[sizeof(struct ethtool_gfeatures) + FEATURE_WORDS *
			  sizeof(struct ethtool_get_features_block)];
	} u = { .head = { ETHTOOL_GFEATURES, FEATURE_WORDS } };

	ethtool(port, &u, "read the features");
	return u.head.features[index / 32].active & BIT(index % 32);
}

bool feature_request(const struct port *port, const char *name, bool on)
{
	unsigned int words = (string_count(port, ETH_SS_FEATURES) + 31) / 32;
	int index = feature_index(port, name);
	struct ethtool_sfeatures *change;

	change = case_alloc(sizeof(*change) +
			    words * sizeof(*change->features));
	change->cmd = ETHTOOL_SFEATURES;
	change->size = words;
	change->features[index / 32].valid = BIT(index % 32);
	change->features[index / 32].requested = on ? BIT(index % 32) : 0;
	ethtool(port, change, name);
	undo_now(change);
	return feature_get(port, name);
}

struct feature_state {
	const struct port *port;
	const char *name;
	bool on;
};

static void restore_feature(void *arg)
{
	const struct feature_state *old = arg;

	feature_request(old->port, old->name, old->on);
}

void feature_override(const struct port *port, const char *name, bool on)
{
	struct feature_state *old = case_alloc(sizeof(*old));

	*old = (struct feature_state){ port, name, feature_get(port, name) };
	defer(restore_feature, old);
	if (feature_request(port, name, on) != on)
		fail("%s: %s stays %s", port->name, name, on ? "off" : "on");
}

struct moderation {
	const struct port *port;
	struct ethtool_coalesce command;
};

static void set_moderation(void *arg)
{
	struct moderation *wanted = arg;

	if (if_nametoindex(wanted->port->name) != wanted->port->ifindex)
		return;
	wanted->command.cmd = ETHTOOL_SCOALESCE;
	ethtool(wanted->port, &wanted->command, "set the interrupt moderation");
}

void moderation_set(const struct port *port, unsigned int microseconds)
{
	struct moderation now = { port, { ETHTOOL_GCOALESCE } };
	struct moderation *old = case_alloc(sizeof(*old));

	ethtool(port, &now.command, "read the interrupt moderation");
	*old = now;
	defer(set_moderation, old);
	now.command.rx_coalesce_usecs = microseconds;
	set_moderation(&now);
}

void rss_spread(const struct port *port)
{
	struct ethtool_rxfh_indir table = { .cmd = ETHTOOL_SRXFHINDIR };

	ethtool(port, &table, "reset the RSS table");
}

static void restore_rss(void *arg)
{
	const struct port *port = arg;

	/* An unbind has taken the table away with the interface. */
	if (if_nametoindex(port->name) == port->ifindex)
		rss_spread(port);
}

void rss_steer(const struct port *port, unsigned int queue)
{
	struct ethtool_rxfh_indir *table;

	table = case_alloc(sizeof(*table) + RSS_TABLE_MAX * sizeof(__u32));
	table->cmd = ETHTOOL_GRXFHINDIR;
	ethtool(port, table, "read the size of the RSS table");
	CHECK_LE(table->size, RSS_TABLE_MAX);

	table->cmd = ETHTOOL_SRXFHINDIR;
	for (unsigned int i = 0; i < table->size; i++)
		table->ring_index[i] = queue;
	ethtool(port, table, "set the RSS table");
	defer(restore_rss, (void *)port);
}

struct hash_fields {
	const struct port *port;
	struct ethtool_rxnfc command;
};

static void set_hash_fields(void *arg)
{
	struct hash_fields *fields = arg;

	fields->command.cmd = ETHTOOL_SRXFH;
	ethtool(fields->port, &fields->command, "set the hashed fields");
}

void rss_hash_udp_ports(const struct port *port)
{
	struct hash_fields *old = case_alloc(sizeof(*old)), with_ports;

	old->port = port;
	old->command.cmd = ETHTOOL_GRXFH;
	old->command.flow_type = UDP_V4_FLOW;
	ethtool(port, &old->command, "read the hashed fields");
	defer(set_hash_fields, old);

	with_ports = *old;
	with_ports.command.data |= RXH_L4_B_0_1 | RXH_L4_B_2_3;
	set_hash_fields(&with_ports);
}

static bool bit_at(const __u8 *bytes, unsigned int bit)
{
	return bytes[bit / 8] & (0x80 >> bit % 8);
}

__u32 rss_hash(const struct port *port, const void *input, size_t len)
{
	struct ethtool_rxfh *rss = case_alloc(sizeof(*rss) + RSS_KEY_LEN);
	const __u8 *key = (__u8 *)rss->rss_config;
	__u32 hash = 0, window = 0;

	rss->cmd = ETHTOOL_GRSSH;
	rss->key_size = RSS_KEY_LEN;
	ethtool(port, rss, "read the RSS key");

	for (unsigned int bit = 0; bit < 31 + len * 8; bit++) {
		window = window << 1 | bit_at(key, bit);
		if (bit >= 31 && bit_at(input, bit - 31))
			hash ^= window;
	}
	return hash;
}

unsigned int ethtool_self_test(const struct port *port)
{
	struct ethtool_test *test;
	unsigned int failed = 0;

	CHECK_LE(string_count(port, ETH_SS_TEST), SELF_TESTS_MAX);
	test = case_alloc(sizeof(*test) + SELF_TESTS_MAX * sizeof(__u64));
	test->cmd = ETHTOOL_TEST;
	test->flags = ETH_TEST_FL_OFFLINE;
	ethtool(port, test, "run the self-test");
	for (unsigned int i = 0; i < test->len; i++)
		if (test->data[i])
			failed |= BIT(i);
	return failed;
}

static void set_timestamps(const struct port *port, int filter)
{
	int fd = must(socket(AF_INET, SOCK_DGRAM, 0), "open a socket");
	struct hwtstamp_config config = { .rx_filter = filter };
	struct ifreq request = { .ifr_data = (void *)&config };
	int ret;

	memcpy(request.ifr_name, port->name, IFNAMSIZ);
	ret = ioctl(fd, SIOCSHWTSTAMP, &request);
	close(fd);
	must(ret, "%s: set the timestamp filter", port->name);
}

static void timestamps_disable(void *port)
{
	set_timestamps(port, HWTSTAMP_FILTER_NONE);
}

clockid_t timestamps_enable(const struct port *port)
{
	struct ethtool_ts_info info = { .cmd = ETHTOOL_GET_TS_INFO };
	char path[32];
	int fd;

	ethtool(port, &info, "ask about timestamps");
	if (!(info.rx_filters & BIT(HWTSTAMP_FILTER_ALL)))
		skip("the card cannot timestamp every frame");
	set_timestamps(port, HWTSTAMP_FILTER_ALL);
	defer(timestamps_disable, (void *)port);

	snprintf(path, sizeof(path), "/dev/ptp%d", info.phc_index);
	fd = case_fd(must(open(path, O_RDONLY), "open %s", path));
	/* FD_TO_CLOCKID() of clock_gettime(2) */
	return ~(unsigned int)fd << 3 | 3;
}
