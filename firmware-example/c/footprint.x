/* Keeps the model's own bytes out of what counts as code. */
ENTRY(footprint)

SECTIONS
{
  .model (NOLOAD) : { *(.rodata.*_tt_bytes .srodata.*_tt_bytes) }
  .text : { *(.text .text.* .rodata .rodata.* .srodata .srodata.*) }
  /DISCARD/ : { *(.ARM.exidx* .eh_frame) }
}
