/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Each page that a page_pool takes or a 2 MB mapping covers, until it is freed.
 * Unlike pages.h, this sees a page that an ordinary reference keeps.
 */
#ifndef SELFTESTS_LEDGER_H
#define SELFTESTS_LEDGER_H

#include "env.h"

/*
 * In place of env_setup(), with the model. The ports get new Rx memory. When
 * the case ends they go down, and all of that memory must be freed, none of it
 * while it is mapped.
 */
void ledger_env_setup(struct env want);
#define LEDGER_ENV(...)	ledger_env_setup((struct env){ __VA_ARGS__ })

/* The pages that are not yet freed */
long ledger_pages(void);
/* Fail if a page has been freed while it was mapped. */
void ledger_check_frees(void);

#endif
