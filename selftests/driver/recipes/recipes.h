/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RECIPES_H
#define RECIPES_H

#include "lib/env.h"

/* The last byte of the source address of the frames that a case counts */
#define MARK		0x4b
#define ANY_CPU		-1

/* Run the commands under the heading that starts with @title. */
void recipe_apply(const char *title);
void shell(const char *commands);
/* Run @commands when the case ends, whether or not they succeed. */
void shell_later(const char *commands);

/* A socket for the marked frames that reach the stack on @cpu */
int marked_open(int cpu);
/* How many have come since the last call */
unsigned int marked_take(int fd);

void add_flood_cases(void);
void add_trunk_cases(void);

#endif
