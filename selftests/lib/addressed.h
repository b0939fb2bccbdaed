/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Test frames are from nobody and to nobody, but a switch goes by addresses.
 * These endpoints give the frames real ones on their way. They last until the
 * case ends.
 */
#ifndef SELFTESTS_ADDRESSED_H
#define SELFTESTS_ADDRESSED_H

#include "stream.h"

extern const __u8 broadcast_address[ETH_ALEN];

/* Sends each frame with these addresses in place of its own. */
struct endpoint *addressed_sender(const struct port *port, const __u8 *to,
				  const __u8 *from);
/*
 * Receives only IPv4 frames with these addresses, multicast ones too, and gives
 * them back those of frame_build().
 */
struct endpoint *addressed_listener(const struct port *port, const __u8 *to,
				    const __u8 *from);

/* A stream from one port's own address to the other's */
struct stream *stream_between(const struct port *from, const struct port *to);

#endif
