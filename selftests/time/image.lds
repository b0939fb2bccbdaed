/* SPDX-License-Identifier: GPL-2.0 */
/* Links a module and the glue. The tables of places to patch have the names
 * that they have in the kernel. timing/image.py defines the two addresses.
 */
SECTIONS
{
	.data..percpu PERCPU_START : { *(.data..percpu*) }

	. = MODULE_START;
	.text : SUBALIGN(4096) { *(.text) }
	.text.other : { *(.text.* .*.text .altinstr_aux .altinstr_replacement) }
	.rodata ALIGN(4096) : { *(.rodata .rodata.*) }
	.tables : SUBALIGN(1) {
		__start_mcount_loc = .;
		*(__mcount_loc)
		__stop_mcount_loc = .;
		__return_sites = .;
		*(.return_sites)
		__return_sites_end = .;
		__alt_instructions = .;
		*(.altinstructions)
		__alt_instructions_end = .;
	}
	.data ALIGN(4096) : { *(.data .data.*) }
	.bss ALIGN(4096) : { *(.bss .bss.*) }

	/DISCARD/ : { *(.discard.* .note.* .orc_* .BTF .BTF.* .debug_*) }
}
