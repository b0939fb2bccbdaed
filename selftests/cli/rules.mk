# SPDX-License-Identifier: GPL-2.0
# The ixgbe-bulk command as it is installed, and its tests. Both are compiled
# ahead, which saves the guest seconds at each start.

EXTRA += $(O)/ixgbe-bulk $(O)/cli
BPF_SRCS += cli/router.bpf.c cli/users.bpf.c

compile-python = python3 -m compileall -q --invalidation-mode checked-hash

$(O)/ixgbe-bulk: $(wildcard ../cli/* ../cli/*/*.py ../cli/*/*.o) ../scripts/install-cli.sh
	@DESTDIR=$(O) PREFIX=/installed ../scripts/install-cli.sh install
	@$(compile-python) $(O)/installed
	@ln -sf installed/sbin/ixgbe-bulk $@

$(O)/cli: cli/run $(wildcard cli/cli_tests/*.py) ../Documentation/examples/alerts.yml
	@rm -rf $(O)/cli_tests
	@install -D -m 644 -t $(O)/cli_tests $(filter %.py %.yml,$^)
	@$(compile-python) $(O)/cli_tests
	@install $< $@
