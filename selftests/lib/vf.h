/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A port's virtual functions, driven by the kernel's ixgbevf. A VF may send
 * only from its own address, so use addressed.h with it, or turn the check off.
 */
#ifndef SELFTESTS_VF_H
#define SELFTESTS_VF_H

#include "addressed.h"

/* Probing takes time, so with many VFs leave it to vf_open(). */
enum vf_probing { VFS_UNPROBED, VFS_PROBED };

/*
 * Enable @count VFs, or with 0 remove them; either restarts the port. When the
 * case ends they are removed, and the port is probed anew.
 */
int vfs_try_set(struct port *pf, unsigned int count, enum vf_probing probing);
void vfs_set(struct port *pf, unsigned int count, enum vf_probing probing);

/* Only the number, which is left as it is when the case ends */
int vfs_try_count(const struct port *pf, unsigned int count);
unsigned int vfs_count(const struct port *pf);

/* A VF's interface, which is probed if need be and is down. @pf must be up. */
struct port *vf_open(const struct port *pf, unsigned int index);
/* Bring it up, and wait until frames cross between it and @other. */
void vf_up(const struct port *vf, const struct port *other);
/* A function-level reset, of which its driver is not told */
void vf_reset_function(const struct port *vf);

/* The PF's settings. The last two restart a VF: make them before vf_open(). */
void vf_set_spoof_check(const struct port *pf, unsigned int index, bool on);
void vf_set_trust(const struct port *pf, unsigned int index, bool on);
void vf_set_vlan(const struct port *pf, unsigned int index, unsigned int id);

#endif
