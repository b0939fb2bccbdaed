// SPDX-License-Identifier: GPL-2.0
#include <linux/timer.h>

static __maybe_unused int probe(struct timer_list *timer)
{
	return timer_delete_sync(timer);
}
