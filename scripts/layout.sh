# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash disable=SC2154 # lib.sh and kernel.sh set the variables
#
# Sourced after kernel.sh: lays out the directory in which kbuild runs.

# Package managers keep old time stamps, so make cannot tell that the headers
# were replaced. Start afresh when their contents differ.
forget_other_headers()
{
	local id

	id=$(cat "$kdir/include/config/auto.conf" "$kdir"/Module.symver[s] \
		 "$kdir"/include/generated/compil[e].h | digest)
	if [ "$(cat "$out/headers.id" 2>/dev/null)" != "$id" ]; then
		rm -rf "${out:?}"/{obj,lint,probes,ixgbe.ko}
		echo "$id" >"$out/headers.id"
	fi
}

# kbuild writes objects beside their sources, so it gets links to ours.
link_sources()
{
	local dir files

	mkdir -p "$obj"
	find "$obj" -maxdepth 3 -type l -delete
	ln -sr "$top"/{Kbuild,VERSION,include} "$obj"
	for dir in "$top"/{ixgbe,common}/{,*/}; do
		files=("$dir"*.[ch])
		dir=$obj/${dir#"$top"/}
		mkdir -p "$dir"
		[ ${#files[@]} -eq 0 ] || ln -sr "${files[@]}" "$dir"
	done
}

# Make $obj/stock a copy of directory $1, touching only the files that differ.
sync_stock()
{
	local file

	mkdir -p "$obj/stock"
	while read -r file; do
		[ -f "$1/$file" ] || rm "$obj/stock/$file"
	done < <(find "$obj/stock" -name '*.[ch]' -printf '%P\n')
	while read -r file; do
		cmp -s "$1/$file" "$obj/stock/$file" ||
			install -D -m 644 "$1/$file" "$obj/stock/$file"
	done < <(find "$1" -type f -printf '%P\n')
}

# record_origin VERSION ORIGIN: for the build's log, and for the module to show.
record_origin()
{
	local text="Linux $1, $2" kernel old=0

	kernel=$(kernel_version)
	say SOURCE "$text"
	if [[ $1 == *.*.* ]] && [ "${1##*.}" -lt "${kernel##*.}" ]; then
		old=1
		echo "warning: the stock source is older than the kernel" \
		     "($kernel), and may lack its fixes to ixgbe" >&2
	fi
	update_file "$obj/stock_origin.h" <<-EOF
	#define STOCK_ORIGIN "$text"
	#define STOCK_IS_OLDER $old
	EOF
}

# lay_out NAME [KBUILD-OPTION...]: sets $out to build/<release>, whose lock it
# keeps, and $obj to the directory NAME in it.
lay_out()
{
	local found stock version origin

	find_kernel
	check_kernel_config
	[[ $top$kdir != *[[:space:]:,#%\$]* ]] ||
		die "kbuild cannot build in '$top' against '$kdir'" \
		    "Use paths without white space or any of : , # % \$"

	found=$("$top/scripts/stock-source.sh" "$kdir")
	IFS=$'\t' read -r stock version origin <<<"$found"

	out=$top/build/$release
	obj=$out/$1
	mkdir -p "$out"
	lock "$out/lock"
	# What a package carries has its seams already.
	if [ "$stock" != "$top/stock/$(series_of "$release")" ]; then
		"$top/scripts/apply-seams.sh" "$stock" "$out/seams"
		stock=$out/seams/seamed
	fi
	forget_other_headers
	link_sources
	sync_stock "$stock"
	record_origin "$version" "$origin"
	"$top/scripts/probe-headers.sh" "$kdir" "$out/probes" "${@:2}"
	update_file "$obj/probes.h" <"$out/probes/probes.h"
}
