// SPDX-License-Identifier: GPL-2.0
/* A real kernel warning, for the test that the runner notices one */
#include <linux/module.h>

static int __init warn_init(void)
{
	WARN_ON(1);
	return 0;
}
module_init(warn_init);

MODULE_DESCRIPTION("Warns when loaded");
MODULE_LICENSE("GPL");
