/* SPDX-License-Identifier: GPL-2.0 */
/* What ethtool can read and set, through its ioctl. */
#ifndef SELFTESTS_ETHTOOL_H
#define SELFTESTS_ETHTOOL_H

#include <linux/ethtool.h>
#include <time.h>

#include "port.h"

int ethtool_try(const struct port *port, void *command);
struct ethtool_drvinfo ethtool_driver(const struct port *port);
/* SPEED_UNKNOWN without a link */
int link_mbps(const struct port *port);

/* The names of an ETH_SS_* set. The caller frees them. */
struct ethtool_gstrings *ethtool_strings(const struct port *port, int set);
const char *string_at(const struct ethtool_gstrings *strings, unsigned int i);
/* The position of @name, or -1. */
int string_index(const struct ethtool_gstrings *strings, const char *name);

/* Private flags: all at once as bits, or one by name. */
__u32 flags_get(const struct port *port);
int flags_try(const struct port *port, __u32 bits);
/* The bit of the flag @name; 0 if the driver has no such flag. */
__u32 flag_bit(const struct port *port, const char *name);
bool flag_get(const struct port *port, const char *name);
int flag_try(const struct port *port, const char *name, bool on);
void flag_set(const struct port *port, const char *name, bool on);

/* @id is ETHTOOL_RX_COPYBREAK or ETHTOOL_TX_COPYBREAK. */
__u32 tunable_get(const struct port *port, int id);
int tunable_try(const struct port *port, int id, __u32 value);
void tunable_set(const struct port *port, int id, __u32 value);

struct ethtool_ringparam rings_get(const struct port *port);
int rings_try(const struct port *port, unsigned int rx, unsigned int tx);
void rings_set(const struct port *port, unsigned int rx, unsigned int tx);

/* Combined channels. */
unsigned int queues_get(const struct port *port);
/* The driver allows no more than there are CPUs online. */
unsigned int queues_max(const struct port *port);
int queues_try(const struct port *port, unsigned int count);
void queues_set(const struct port *port, unsigned int count);

/* Features go by the kernel's names, such as "rx-lro". */
bool feature_get(const struct port *port, const char *name);
/* Ask for a state, and return the state that resulted. */
bool feature_request(const struct port *port, const char *name, bool on);
/* Set a feature until the case ends. */
void feature_override(const struct port *port, const char *name, bool on);

/* Set rx-usecs until the case ends; 1 is adaptive. */
void moderation_set(const struct port *port, unsigned int microseconds);

/* Have RSS send every IP frame to @queue, until the case ends. */
void rss_steer(const struct port *port, unsigned int queue);
/* Go back to the default table. */
void rss_spread(const struct port *port);
/* Hash UDP ports as well as addresses, until the case ends. */
void rss_hash_udp_ports(const struct port *port);
/* The Toeplitz hash of @input under the port's key. */
__u32 rss_hash(const struct port *port, const void *input, size_t len);

/*
 * Have the card timestamp every frame that it receives, until the case ends, or
 * skip the case if it cannot. Returns the clock of the timestamps.
 */
clockid_t timestamps_enable(const struct port *port);

/* The offline self-test. Returns a bit for each of its parts that failed. */
unsigned int ethtool_self_test(const struct port *port);

#endif
