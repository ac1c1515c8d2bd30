/* Follows one of the maps in ../../memory. */
ENTRY(reset)
_stack_start = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS
{
  .text : { KEEP(*(.vectors)) *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) . = ALIGN(4); } > FLASH
  .data : { _data_start = .; *(.data .data.* .sdata .sdata.*) . = ALIGN(4); _data_end = .; } > RAM AT > FLASH
  .bss : { *(.bss .bss.* .sbss .sbss.*) . = ALIGN(4); _bss_end = .; } > RAM
  _data_load = LOADADDR(.data);
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
