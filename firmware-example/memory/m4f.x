/* Arm MPS2 with the AN386 image. Its code memory stands in for flash. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 2M
  SLOT  : ORIGIN = 0x00200000, LENGTH = 2M
  RAM   : ORIGIN = 0x20000000, LENGTH = 4M
}

_model_slot_start = ORIGIN(SLOT);
_model_slot_end = ORIGIN(SLOT) + LENGTH(SLOT);
