/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TIME_RUNNER_H
#define TIME_RUNNER_H

#include <err.h>
#include <stdbool.h>
#include <stddef.h>

#include "bench.h"

#define FRAME_LEN	60
#define HUGE_PAGE	(2UL << 20)

/* main.c: memory in huge pages, at @address unless that is NULL. */
void *map_huge(void *address, size_t size);

/* module.c or dpdk.c: brings the ports up, and sets bench->poll. */
void driver_start(struct bench *bench, char **arguments);

/* frame.c: each frame follows from its number. */
void frame_received(void *to, __u64 number);
bool frame_is_sent(enum program program, __u64 number);
void frame_sent(void *to, enum program program, __u64 number);

/* nic.c */
void nic_start(const struct bench *bench);
void nic_run(unsigned int frames, bool cold);
__u64 nic_received(void);
void nic_check_all_sent(void);

/* measure.c: @burst is the number of frames in each poll. */
void measure_warm_up(struct bench *bench, unsigned int burst);
void measure_time(bool cold, unsigned int milliseconds);
void measure_instructions(void);
void measure_finish(void);

#endif
