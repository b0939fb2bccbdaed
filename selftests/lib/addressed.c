// SPDX-License-Identifier: GPL-2.0
#include "addressed.h"

#include <arpa/inet.h>

#define ADDRESSES	(2 * ETH_ALEN)

struct addressed {
	struct endpoint self;
	struct endpoint *raw;
	struct ethhdr header;
};

const __u8 broadcast_address[ETH_ALEN] = { [0 ... ETH_ALEN - 1] = 0xff };

static unsigned int send_addressed(struct endpoint *self,
				   const struct iovec *frames,
				   unsigned int count)
{
	struct addressed *a = (struct addressed *)self;
	__u8 copy[FRAME_MAX];
	unsigned int sent;

	for (sent = 0; sent < count; sent++) {
		struct iovec data = { copy, frames[sent].iov_len };

		memcpy(copy, frames[sent].iov_base, data.iov_len);
		memcpy(copy, &a->header, ADDRESSES);
		if (!a->raw->send(a->raw, &data, 1))
			break;
	}
	return sent;
}

static unsigned int receive_addressed(struct endpoint *self, void *frame,
				      unsigned int timeout_ms)
{
	struct addressed *a = (struct addressed *)self;
	__u8 plain[FRAME_MIN];
	unsigned int len;

	do {
		len = a->raw->receive(a->raw, frame, timeout_ms);
	} while (len && memcmp(frame, &a->header, ETH_HLEN));

	frame_build(plain, sizeof(plain), 0, 0, 0);
	memcpy(frame, plain, ADDRESSES);
	self->vlan_tci = a->raw->vlan_tci;
	return len;
}

static struct endpoint *wrap(struct endpoint *raw, const __u8 *to,
			     const __u8 *from)
{
	struct addressed *a = case_alloc(sizeof(*a));

	a->self = *raw;
	a->self.send = send_addressed;
	a->self.receive = receive_addressed;
	a->raw = raw;
	memcpy(a->header.h_dest, to, ETH_ALEN);
	memcpy(a->header.h_source, from, ETH_ALEN);
	a->header.h_proto = htons(ETH_P_IP);
	return &a->self;
}

struct endpoint *addressed_sender(const struct port *port, const __u8 *to,
				  const __u8 *from)
{
	return wrap(wire_sender(port), to, from);
}

struct endpoint *addressed_listener(const struct port *port, const __u8 *to,
				    const __u8 *from)
{
	return wrap(wire_listener_with_multicast(port), to, from);
}

struct stream *stream_between(const struct port *from, const struct port *to)
{
	struct link_state source = port_state(from), target = port_state(to);

	return stream_open(addressed_sender(from, target.mac, source.mac),
			   addressed_listener(to, target.mac, source.mac));
}
