// SPDX-License-Identifier: GPL-2.0
/* Controls the emulated NIC from the guest's shell */
#include <arpa/inet.h>
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <netinet/ether.h>
#include <stdio.h>
#include <stdlib.h>

#include "lib/model.h"

#define EXIT_USAGE	2
#define WAIT_S		60

static const char usage[] =
"usage: nicctl PORT COMMAND [ARGUMENT...]    PORT is 0, 1 or an interface\n"
"  start [KEY=VALUE...]  start the source; without a count, for ever\n"
"        count= len= len_max= sizes=sweep|mixed flows= vary_ip=0|1 vlan=\n"
"        pace=lossless|overload|timed|line burst= interval_us= obeys_pause=0|1\n"
"        src_mac= dst_mac= src_ip= dst_ip= src_port= dst_port= ether_type=\n"
"        errors=BITS (1 frame, 2 IP checksum, 4 UDP checksum) error_every=\n"
"  stop                  stop the source\n"
"  wait [SECONDS]        wait until the source has finished\n"
"  set KEY=VALUE...      wire=cable|sink tx_lag_us= tx_stall=0|1\n"
"                        tx_stall_in= link_lost=0|1 removed=0|1\n"
"                        link_mbps=100|1000|10000 paused=0|1\n"
"                        pause_peer=0|1 tx_hang=none|queues|port\n"
"                        tx_damage_len= mng_veto=0|1\n"
"  sink [KEY=VALUE...]   head_delta= tail_delta= any_length=0|1\n"
"  pcie_error [fatal=0|1]  report an uncorrectable error\n"
"  restore               undo start, set and sink\n"
"  clear                 zero the counters\n"
"  counters [NAME...]    the values named, or all that are not zero\n"
"  last                  the frame last sent, in hexadecimal\n";

enum kind { NUMBER, WIDE, SIGNED, WORD, IP, MAC };

struct key {
	const char *name;
	void *value;
	enum kind kind;
	const char *words[5];
};

static long long to_integer(const char *text, long long min, long long max)
{
	long long value;
	char *end;

	errno = 0;
	value = strtoll(text, &end, 0);
	if (errno || end == text || *end || value < min || value > max)
		errx(EXIT_USAGE, "'%s' is not a number from %lld to %lld", text,
		     min, max);
	return value;
}

static __u32 word(const struct key *key, const char *text)
{
	for (int i = 0; key->words[i]; i++)
		if (!strcmp(key->words[i], text))
			return i;
	errx(EXIT_USAGE, "%s cannot be '%s'\n%s", key->name, text, usage);
}

static void store(const struct key *key, const char *text)
{
	struct in_addr ip;

	switch (key->kind) {
	case NUMBER:
		*(__u32 *)key->value = to_integer(text, 0, UINT_MAX);
		break;
	case WIDE:
		*(__u64 *)key->value = to_integer(text, 0, LLONG_MAX);
		break;
	case SIGNED:
		*(__s32 *)key->value = to_integer(text, SHRT_MIN, SHRT_MAX);
		break;
	case WORD:
		*(__u32 *)key->value = word(key, text);
		break;
	case IP:
		if (inet_pton(AF_INET, text, &ip) != 1)
			errx(EXIT_USAGE, "'%s' is not an IPv4 address", text);
		*(__u32 *)key->value = ntohl(ip.s_addr);
		break;
	case MAC:
		if (!ether_aton_r(text, key->value))
			errx(EXIT_USAGE, "'%s' is not a MAC address", text);
		break;
	}
}

/* Returns a bit for each of @keys that was given. */
static unsigned int parse(const struct key *keys, char **args)
{
	unsigned int given = 0;

	for (; *args; args++) {
		char *value = *args;
		char *name = strsep(&value, "=");
		const struct key *key = keys;

		while (key->name && strcmp(key->name, name))
			key++;
		if (!key->name || !value)
			errx(EXIT_USAGE, "'%s' is not a known KEY=VALUE\n%s",
			     name, usage);
		store(key, value);
		given |= 1 << (key - keys);
	}
	return given;
}

static void start(int port, char **args)
{
	struct model_source s = {};
	const struct key keys[] = {
		{ "count", &s.count, WIDE },
		{ "pace", &s.pace, WORD,
		  { "lossless", "overload", "timed", "line" } },
		{ "obeys_pause", &s.obeys_pause, WORD, { "0", "1" } },
		{ "burst", &s.burst },
		{ "interval_us", &s.interval_us },
		{ "len", &s.len },
		{ "len_max", &s.len_max },
		{ "sizes", &s.sizes, WORD, { "sweep", "mixed" } },
		{ "flows", &s.flows },
		{ "vary_ip", &s.vary_ip },
		{ "src_ip", &s.src_ip, IP },
		{ "dst_ip", &s.dst_ip, IP },
		{ "src_port", &s.src_port },
		{ "dst_port", &s.dst_port },
		{ "vlan", &s.vlan },
		{ "ether_type", &s.ether_type },
		{ "errors", &s.errors },
		{ "error_every", &s.error_every },
		{ "src_mac", s.src_mac, MAC },
		{ "dst_mac", s.dst_mac, MAC },
		{}
	};

	parse(keys, args);
	model_start(port, &s);
}

static void set(int port, char **args)
{
	__u32 v[MODEL_KNOBS];
	const struct key keys[] = {
		{ "wire", &v[MODEL_WIRE], WORD, { "cable", "sink" } },
		{ "tx_lag_us", &v[MODEL_TX_LAG_US] },
		{ "tx_stall", &v[MODEL_TX_STALL], WORD, { "0", "1" } },
		{ "tx_stall_in", &v[MODEL_TX_STALL_IN] },
		{ "tx_damage_len", &v[MODEL_TX_DAMAGE_LEN] },
		{ "link_lost", &v[MODEL_LINK_LOST], WORD, { "0", "1" } },
		{ "removed", &v[MODEL_REMOVED], WORD, { "0", "1" } },
		{ "link_mbps", &v[MODEL_LINK_MBPS] },
		{ "paused", &v[MODEL_PAUSED], WORD, { "0", "1" } },
		{ "pause_peer", &v[MODEL_PAUSE_PEER], WORD, { "0", "1" } },
		{ "mng_veto", &v[MODEL_MNG_VETO], WORD, { "0", "1" } },
		{ "tx_hang", &v[MODEL_TX_HANG], WORD,
		  { "none", "queues", "port" } },
		{}
	};
	unsigned int given = parse(keys, args);

	for (int i = 0; keys[i].name; i++) {
		__u32 *value = keys[i].value;

		if (given & 1 << i)
			model_set(port, value - v, *value);
	}
}

static void sink(int port, char **args)
{
	struct model_sink s = {};
	const struct key keys[] = {
		{ "head_delta", &s.head_delta, SIGNED },
		{ "tail_delta", &s.tail_delta, SIGNED },
		{ "any_length", &s.any_length, WORD, { "0", "1" } },
		{}
	};

	parse(keys, args);
	model_sink(port, &s);
}

static void pcie_error(int port, char **args)
{
	__u32 error = MODEL_PCIE_NONFATAL;
	const struct key keys[] = {
		{ "fatal", &error, WORD, { "0", "1" } },
		{}
	};

	parse(keys, args);
	model_pcie_error(port, error);
}

static void wait_for_source(int port, char **args)
{
	int seconds = *args ? to_integer(*args, 0, INT_MAX / 1000) : WAIT_S;

	if (!model_wait(port, seconds * 1000))
		errx(1, "the source is still running after %d s", seconds);
}

static __u64 value_of(const struct model_counters *c, const char *name)
{
	for (int i = 0; model_counter_name(i); i++)
		if (!strcmp(model_counter_name(i), name))
			return model_counter_value(c, i);
	errx(EXIT_USAGE, "there is no counter '%s'", name);
}

static void counters(int port, char **args)
{
	struct model_counters c = model_counters(port);

	for (int i = 0; !*args && model_counter_name(i); i++)
		if (model_counter_value(&c, i))
			printf("%s %llu\n", model_counter_name(i),
			       model_counter_value(&c, i));
	for (; *args; args++)
		printf("%llu\n", value_of(&c, *args));
}

static void last(int port)
{
	__u8 frame[MODEL_MAX_FRAME];
	size_t len = model_last_frame(port, frame, sizeof(frame));

	for (size_t i = 1; i <= len; i++)
		printf("%02x%c", frame[i - 1], i % 16 && i < len ? ' ' : '\n');
}

static const struct command {
	const char *name;
	void (*with_args)(int port, char **args);
	void (*plain)(int port);
} commands[] = {
	{ "start", start },
	{ "stop", .plain = model_stop },
	{ "wait", wait_for_source },
	{ "set", set },
	{ "sink", sink },
	{ "pcie_error", pcie_error },
	{ "restore", .plain = model_restore },
	{ "clear", .plain = model_clear },
	{ "counters", counters },
	{ "last", .plain = last },
	{}
};

static int find_port(const char *name)
{
	int port;

	if (!model_present())
		errx(1, "this machine has no emulated NIC");
	if (!strcmp(name, "0") || !strcmp(name, "1"))
		return name[0] - '0';
	port = model_port(name);
	if (port < 0)
		errx(EXIT_USAGE, "'%s' is not a port of the model", name);
	return port;
}

int main(int argc, char **argv)
{
	for (const struct command *c = commands; argc > 2 && c->name; c++) {
		if (strcmp(c->name, argv[2]) || (c->plain && argc > 3))
			continue;
		if (c->plain)
			c->plain(find_port(argv[1]));
		else
			c->with_args(find_port(argv[1]), argv + 3);
		return 0;
	}
	fputs(usage, stderr);
	return EXIT_USAGE;
}
