// SPDX-License-Identifier: GPL-2.0
/* A port with virtual functions, which the kernel's own ixgbevf drives. */
#include "sriov.h"

void sriov_count_anew(void)
{
	model_clear(model_of(&netif));
}

struct model_counters sriov_counted(void)
{
	return model_of_counters(&netif);
}

static void check_sums(void *unused)
{
	struct model_counters counted = sriov_counted();

	CHECK(model_sums_hold(&counted));
}

void sriov_setup(enum driver driver, struct env env, unsigned int count,
		 enum vf_probing probing)
{
	env.model = true;
	if (driver == DRIVER_STOCK) {
		if (!netif.ifindex)
			env_setup(env);
		env_load_driver(driver);
	}
	env_setup(env);
	defer(check_sums, NULL);
	vfs_set(&netif, count, probing);
	env_settle();
}

struct port *sriov_vf(unsigned int index)
{
	struct port *vf = vf_open(&netif, index);

	vf_up(vf, &peer);
	return vf;
}

int main(int argc, char **argv)
{
	add_switch_cases();
	add_xdp_cases();
	add_socket_cases();
	return ktap_run(argc, argv);
}
