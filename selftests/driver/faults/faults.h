/* SPDX-License-Identifier: GPL-2.0 */
#ifndef FAULTS_FAULTS_H
#define FAULTS_FAULTS_H

#include "inject.h"
#include "../soak/account.h"

/* After ENV(): attach @program to both ports and start the traffic. */
void start_traffic(enum program program);
/* The same, as a router's: redirected in bulk. */
void start_router_traffic(void);
/* Wait until each port has received @frames more. */
void let_flow(unsigned int frames);
/* Traffic must flow, every frame be accounted for, and nothing be left. */
void finish_traffic(void);

void add_hot_path_cases(void);
void add_setup_cases(void);
void add_context_cases(void);
void add_removal_cases(void);
void add_self_test_cases(void);

#endif
