# SPDX-License-Identifier: GPL-2.0
#
# Times on this machine's CPU. Documentation/dev/timing.md has the variables.

time-run = PYTHONPATH=selftests/time:selftests/bench $(RIG) python -m timing

.PHONY: bench-time bench-time-docs

bench-time: ## ns per frame beside stock and DPDK: CASE, DRIVER, MODULES, ROUNDS, QUICK=1
	@$(time-run) run $(call rig-option,KERNEL,kernel) \
		$(call rig-option,CASE,case) $(call rig-option,DRIVER,driver) \
		$(call rig-option,MODULES,modules) $(call rig-option,ROUNDS,rounds) \
		$(call rig-option,QUICK,quick)

bench-time-docs: ## write the last bench-time into the manual and its chart
	@$(time-run) docs
