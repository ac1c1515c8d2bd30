/* BBC micro:bit v1 (nRF51822). The slot is whole 1 KB pages, so writing it leaves the code alone. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 192K
  SLOT  : ORIGIN = 0x00030000, LENGTH = 64K
  RAM   : ORIGIN = 0x20000000, LENGTH = 16K
}

_model_slot_start = ORIGIN(SLOT);
_model_slot_end = ORIGIN(SLOT) + LENGTH(SLOT);
