# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # run sets the variables
#
# The ixgbe-bulk command, as far as it needs no port: installing, the manual,
# completion, and "make bench-hw".

commands()
{
	cli/ixgbe-bulk --help | sed -n 's/^    \([a-z]\+\) .*/\1/p'
}

# completions WORD...: what bash offers for the last word.
completions()
{
	# shellcheck source=cli/completion.sh
	. cli/completion.sh
	COMP_WORDS=(ixgbe-bulk "$@") COMP_CWORD=$#
	_ixgbe_bulk ixgbe-bulk "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
	printf '%s\n' "${COMPREPLY[@]}"
}

test_cli_needs_no_checkout_and_leaves_nothing()
{
	make install-cli DESTDIR=root PREFIX=/opt
	rm -r cli
	find root | sort >before
	root/opt/sbin/ixgbe-bulk --help | grep -w check
	find root | sort | diff before -
	make uninstall-cli DESTDIR=root PREFIX=/opt
	[ -z "$(find root ! -type d)" ]
}

test_cli_stays_while_a_kernel_has_the_module()
{
	toy_module
	refused 'PREFIX=opt is not' make install DESTDIR=root PREFIX=opt
	[ ! -e root ]
	make install DESTDIR=root
	cp -r root/lib/modules/* "root/lib/modules/$release"
	make uninstall DESTDIR=root
	[ -x root/usr/local/sbin/ixgbe-bulk ]
	make uninstall DESTDIR=root KDIR= KVER="$release"
	[ -z "$(find root ! -type d)" ]
}

test_cli_manual_and_completion_have_every_option()
{
	local command option

	[ "$(commands | wc -l)" -ge 4 ]
	groff -man -ww -Tascii -P-cbou cli/ixgbe-bulk.8 >manual 2>warnings
	diff /dev/null warnings
	for command in $(commands); do
		grep "ixgbe-bulk $command" manual
		completions "" | grep -x "$command"
		for option in $(cli/ixgbe-bulk "$command" --help |
				grep -o '^  --[a-z-]*'); do
			grep -e "$option" manual
			completions "$command" -- | grep -xe "$option"
		done
	done
}

test_bench_hw_hands_its_variables_on()
{
	install -D -t selftests/bench "$repo/selftests/bench/bench-hw.sh"
	refused 'name a port with NETIF=' make bench-hw
	refused "no port 'a b'" make bench-hw NETIF='a b'
	refused "not '0'" make bench-hw NETIF=x PEER=y DURATION=0
}
