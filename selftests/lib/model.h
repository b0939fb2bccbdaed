/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Controls the emulated NIC from the guest. nic/qemu/ctl.h describes the
 * structures and nic/qemu/frame.h the numbered frames.
 *
 * Ask model_present() first. The other calls print the reason and exit with
 * status 1 if there is no model or it refuses an argument. Several threads and
 * processes may use the model at once.
 */
#ifndef SELFTESTS_MODEL_H
#define SELFTESTS_MODEL_H

#include <stdbool.h>
#include <stddef.h>

#include "../nic/qemu/ctl.h"
#include "../nic/qemu/frame.h"

bool model_present(void);

/* The port behind an interface of this network namespace, or -1 */
int model_port(const char *ifname);

/* Stops the source and returns the knobs and the sink to their defaults. */
void model_restore(int port);
void model_set(int port, enum model_knob knob, __u32 value);

/* Zeroes the counters and forgets which numbers the sink has seen. */
void model_clear(int port);
struct model_counters model_counters(int port);
/* Whether every frame is accounted for, on the way in and on the way out */
bool model_sums_hold(const struct model_counters *c);

/* Each start numbers its frames from 0, in a new stream. */
void model_start(int port, const struct model_source *source);
void model_stop(int port);

/* Sleeps until the source has sent everything; false if time runs out. */
bool model_wait(int port, unsigned int timeout_ms);

/* Makes one frame of any content arrive from the wire. */
void model_inject(int port, const void *frame, size_t len);
/* The same for a pause frame, of @quanta times 512 bits; 0 ends a pause. */
void model_inject_pause(int port, __u16 quanta);

/* Has the port report an uncorrectable error to its root port. */
void model_pcie_error(int port, enum model_pcie_error error);

/* What reading a register would give; nothing is cleared or counted. */
__u32 model_register(int port, __u32 offset);

/*
 * Has the port try to write to the buffer that it last sent, which must be at
 * rest. Returns the most that the IOMMU allowed.
 */
enum model_access model_try_write(int port);

void model_sink(int port, const struct model_sink *sink);

/* Copies up to @size bytes of the frame last sent; returns its length. */
size_t model_last_frame(int port, void *buf, size_t size);

/* A measured window by hand, for traffic that is not the source's */
void model_window_open(void);
void model_window_close(void);
struct model_window model_window(void);

/* Counters by index, for printing. The name is NULL past the last. */
const char *model_counter_name(unsigned int i);
__u64 model_counter_value(const struct model_counters *c, unsigned int i);

#endif
