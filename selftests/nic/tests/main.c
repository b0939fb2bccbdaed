// SPDX-License-Identifier: GPL-2.0
/* Tests of the emulated 82599 itself, on which every other test relies */
#include "user_driver.h"

int main(int argc, char **argv)
{
	add_violation_cases();
	add_receive_cases();
	add_transmit_cases();
	add_pause_cases();
	add_pool_cases();
	return ktap_run(argc, argv);
}
