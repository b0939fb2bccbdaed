// SPDX-License-Identifier: GPL-2.0
#include "wire.h"

#include <arpa/inet.h>
#include <linux/if_packet.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <poll.h>

#include "bpf/action.h"
#include "model.h"

#define SOCKET_BUFFER	(32 << 20)
#define SEND_BATCH	64
#define PROBE_RETRY_MS	100

static const __u8 nobody[ETH_ALEN] = { 2, 0, 0, 0, 0, 1 };

static __u16 ip_checksum(const struct iphdr *ip)
{
	__u16 words[sizeof(*ip) / 2];
	__u32 sum = 0;

	memcpy(words, ip, sizeof(words));
	for (unsigned int i = 0; i < ARRAY_SIZE(words); i++)
		sum += words[i];
	sum = (sum & 0xffff) + (sum >> 16);
	return ~(sum + (sum >> 16));
}

void frame_build(void *frame, unsigned int len, __u16 stream, __u32 number,
		 unsigned int flow)
{
	struct ethhdr eth = {
		.h_source = { 2, 0, 0, 0, 0, 2 },
		.h_proto = htons(ETH_P_IP),
	};
	struct iphdr ip = {
		.version = 4, .ihl = 5, .ttl = 64, .protocol = IPPROTO_UDP,
		.tot_len = htons(len - sizeof(eth)),
		.saddr = htonl(0xc6120002 + flow),	/* 198.18.0.2 */
		.daddr = htonl(0xc6130002),		/* 198.19.0.2 */
	};
	struct udphdr udp = {
		.source = htons(1024 + flow), .dest = htons(9),
		.len = htons(len - sizeof(eth) - sizeof(ip)),
	};

	memcpy(eth.h_dest, nobody, ETH_ALEN);
	ip.check = ip_checksum(&ip);
	frame = mempcpy(frame, &eth, sizeof(eth));
	frame = mempcpy(frame, &ip, sizeof(ip));
	frame = mempcpy(frame, &udp, sizeof(udp));
	model_payload_fill(frame, len - MODEL_HEADERS, stream, number);
}

void frame_edit(void *frame, unsigned int len)
{
	__u8 *bytes = frame;

	bytes[len - 1] ^= 0xff;
	bytes[EDIT_OFFSET] = EDIT_MARK;
}

void frame_tag(void *frame, unsigned int len, __u16 tci)
{
	const __be16 tag[] = { htons(ETH_P_8021Q), htons(tci) };
	char *type = (char *)frame + 2 * ETH_ALEN;

	memmove(type + sizeof(tag), type, len - 2 * ETH_ALEN);
	memcpy(type, tag, sizeof(tag));
}

void frame_compare(const void *got, unsigned int got_len, const void *want,
		   unsigned int want_len)
{
	const __u8 *a = got, *b = want;
	unsigned int at = 0;

	if (got_len != want_len)
		fail("a frame has %u bytes, not %u", got_len, want_len);
	if (!memcmp(a, b, got_len))
		return;
	while (a[at] == b[at])
		at++;
	fail("byte %u of a frame of %u is %#x, not %#x", at, got_len, a[at],
	     b[at]);
}

static unsigned int raw_send(struct endpoint *self, const struct iovec *frames,
			     unsigned int count)
{
	struct mmsghdr messages[SEND_BATCH] = {};
	int sent;

	if (count > SEND_BATCH)
		count = SEND_BATCH;
	for (unsigned int i = 0; i < count; i++) {
		messages[i].msg_hdr.msg_iov = (struct iovec *)&frames[i];
		messages[i].msg_hdr.msg_iovlen = 1;
	}
	sent = sendmmsg(self->fd, messages, count, MSG_DONTWAIT);
	return sent < 0 ? 0 : sent;
}

/* Returns 0 if nothing is queued, or to report that the port went down. */
static unsigned int raw_read(struct endpoint *self, void *frame)
{
	long control[CMSG_SPACE(sizeof(struct tpacket_auxdata)) / sizeof(long)];
	struct iovec data = { frame, FRAME_MAX };
	struct msghdr message = {
		.msg_iov = &data, .msg_iovlen = 1,
		.msg_control = control, .msg_controllen = sizeof(control),
	};
	struct tpacket_auxdata aux;
	int len = recvmsg(self->fd, &message, MSG_DONTWAIT);

	if (len <= 0)
		return 0;
	memcpy(&aux, CMSG_DATA((struct cmsghdr *)control), sizeof(aux));
	self->vlan_tci = aux.tp_status & TP_STATUS_VLAN_VALID ?
			 aux.tp_vlan_tci : -1;
	return len;
}

static unsigned int raw_receive_any(struct endpoint *self, void *frame,
				    unsigned int timeout_ms)
{
	struct pollfd input = { self->fd, POLLIN };
	unsigned int len;

	do {
		len = raw_read(self, frame);
	} while (!len && poll(&input, 1, timeout_ms));
	return len;
}

static unsigned int raw_receive(struct endpoint *self, void *frame,
				unsigned int timeout_ms)
{
	unsigned int len;

	do {
		len = raw_receive_any(self, frame, timeout_ms);
	} while (len && (*(__u8 *)frame & 1));
	return len;
}

static unsigned int raw_receive_ours(struct endpoint *self, void *frame,
				     unsigned int timeout_ms)
{
	unsigned int len;

	do {
		len = raw_receive_any(self, frame, timeout_ms);
	} while (len && memcmp(frame, nobody, ETH_ALEN));
	return len;
}

static void raw_close(void *arg)
{
	struct endpoint *self = arg;

	close(self->fd);
	free(self);
}

static void set_option(int fd, int level, int name, int value)
{
	must(setsockopt(fd, level, name, &value, sizeof(value)),
	     "set socket option %d", name);
}

/* With @protocol 0 the socket receives nothing. */
static struct endpoint *raw_open(const struct port *port, __u16 protocol)
{
	struct endpoint *self = malloc(sizeof(*self));
	struct sockaddr_ll address = {
		.sll_family = AF_PACKET,
		.sll_protocol = htons(protocol),
		.sll_ifindex = port->ifindex,
	};

	CHECK(self);
	*self = (struct endpoint){ raw_send, raw_receive, .copies = 1 };
	self->fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, 0);
	must(self->fd, "open a raw socket");
	defer(raw_close, self);

	set_option(self->fd, SOL_SOCKET, SO_RCVBUFFORCE, SOCKET_BUFFER);
	set_option(self->fd, SOL_SOCKET, SO_SNDBUFFORCE, SOCKET_BUFFER);
	set_option(self->fd, SOL_PACKET, PACKET_QDISC_BYPASS, 1);
	set_option(self->fd, SOL_PACKET, PACKET_IGNORE_OUTGOING, 1);
	set_option(self->fd, SOL_PACKET, PACKET_AUXDATA, 1);
	must(bind(self->fd, (void *)&address, sizeof(address)),
	     "bind a raw socket to %s", port->name);
	return self;
}

struct endpoint *wire_sender(const struct port *port)
{
	return raw_open(port, 0);
}

struct endpoint *wire_listener(const struct port *port)
{
	return raw_open(port, ETH_P_ALL);
}

struct endpoint *wire_listener_with_multicast(const struct port *port)
{
	struct endpoint *self = wire_listener(port);

	self->receive = raw_receive_any;
	return self;
}

struct endpoint *wire_listener_anywhere(void)
{
	struct endpoint *self = wire_listener(&(struct port){ "any" });

	self->receive = raw_receive_ours;
	return self;
}

void send_frame(struct endpoint *from, const void *frame, unsigned int len)
{
	struct iovec data = { (void *)frame, len };

	WAIT_FOR(from->send(from, &data, 1));
}

unsigned int receive_frame(struct endpoint *at, void *frame)
{
	unsigned int len = at->receive(at, frame, max_wait_ms());

	if (!len)
		fail("a frame never arrived");
	return len;
}

void expect_frame(struct endpoint *at, const void *want, unsigned int len)
{
	__u8 got[FRAME_MAX];

	frame_compare(got, receive_frame(at, got), want, len);
}

/* Only the newest probe counts, so that no older one is still on its way. */
static bool probe_crosses(struct endpoint *from, struct endpoint *to,
			  const __u8 *source)
{
	static __u32 serial;
	__u8 probe[FRAME_MIN] = { [0 ... 5] = 0xff, [12] = ETH_P_PROBE >> 8,
				  ETH_P_PROBE & 0xff };
	struct iovec data = { probe, sizeof(probe) };
	__u8 got[FRAME_MAX];

	serial++;
	memcpy(probe + ETH_ALEN, source, ETH_ALEN);
	memcpy(probe + ETH_HLEN, &serial, sizeof(serial));
	if (!raw_send(from, &data, 1))
		return false;
	while (raw_receive_any(to, got, PROBE_RETRY_MS))
		if (!memcmp(got, probe, sizeof(probe)))
			return true;
	return false;
}

void wire_probe(const struct port *from, const struct port *to)
{
	struct endpoint *sender = wire_sender(from);
	struct endpoint *listener = raw_open(to, ETH_P_PROBE);
	/* A VF may send only from its own address. */
	struct link_state own = port_state(from);

	WAIT_FOR(port_is_running(from) && port_is_running(to) &&
		 probe_crosses(sender, listener, own.mac));
	undo_now(listener);
	undo_now(sender);
}

void socket_busy_poll(int fd, int budget)
{
	set_option(fd, SOL_SOCKET, SO_BUSY_POLL, 200);
	set_option(fd, SOL_SOCKET, SO_PREFER_BUSY_POLL, 1);
	set_option(fd, SOL_SOCKET, SO_BUSY_POLL_BUDGET, budget);
}
