// SPDX-License-Identifier: GPL-2.0
// For QEMU's target/i386/tcg/excp_helper.c.
//
// QEMU drops the translations of code before it stores to it, so another CPU
// can translate the old bytes in between and keep them. Linux patches its text
// in steps: an int3 over the first byte, the other bytes, then the first byte.
// Each step drops what the one before left stale, but nothing follows the last.
// The int3 then traps although it is gone, and the kernel dies of "Oops: int3".
//
// So let an int3 trap only if it is still in memory, and else translate anew.

@ trap @
attribute name G_NORETURN;
identifier env, vector, length;
@@
 helper_raise_interrupt(CPUX86State *env, int vector, int length)
 {
+	if (vector == EXCP03_INT3 && length == 1 && (env->hflags & HF_CS64_MASK) &&
+	    cpu_ldub_code(env, env->eip) != 0xcc) {
+		tb_phys_invalidate(tcg_tb_lookup(GETPC()), -1);
+		cpu_loop_exit_noexc(env_cpu(env));
+	}
	...
 }

@ depends on trap @
@@
 #include "helper-tcg.h"
+#include "exec/cpu_ldst.h"
+#include "tcg/tcg.h"
