// SPDX-License-Identifier: GPL-2.0
// For QEMU's accel/tcg/cputlb.c.
//
// A TLB entry names its device by an index into the memory map. When one CPU
// changes the map, as by enabling a PCI device, the others use their old
// indexes until they have flushed. An access then reaches the wrong device, or
// QEMU aborts. Look the device up by its physical address instead.
//
// A QEMU that has no such indexes is left alone.

@ lookup @
identifier cpu, xlat, attrs, addr, section, offset;
@@
 io_prepare(..., CPUState *cpu, hwaddr xlat, MemTxAttrs attrs, vaddr addr, ...)
 {
	...
-	section = iotlb_to_section(...);
-	offset = ...;
+	section = address_space_translate_for_iotlb(cpu,
+			cpu_asidx_from_attrs(cpu, attrs), xlat, &offset,
+			&(hwaddr){ TARGET_PAGE_SIZE }, attrs, &(int){ 0 });
+	offset += addr & ~TARGET_PAGE_MASK;
	...
 }

@ depends on lookup @
expression entry;
@@
 io_prepare(...,
-	entry->xlat_section,
+	entry->phys_addr,
	...)
