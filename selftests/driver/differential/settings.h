/* SPDX-License-Identifier: GPL-2.0 */
/* Applies an input's settings, less those that the driver does not have. */
#ifndef DIFFERENTIAL_SETTINGS_H
#define DIFFERENTIAL_SETTINGS_H

#include "input.h"

/* The ports must be down, with no program. Attaching is left to the caller. */
void layout_apply(enum driver driver, const struct layout *layout);
/*
 * Change what differs from @old, or with NULL everything. Returns whether that
 * includes a setting of the card.
 */
bool tuning_apply(enum driver driver, const struct tuning *tuning,
		  const struct tuning *old);

#endif
