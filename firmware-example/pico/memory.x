/* A Raspberry Pi Pico. src/flash.rs has the slots' place too. */
MEMORY
{
  BOOT2 : ORIGIN = 0x10000000, LENGTH = 256
  FLASH : ORIGIN = 0x10000100, LENGTH = 256K - 256
  SLOTS : ORIGIN = 0x10040000, LENGTH = 64K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}

SECTIONS
{
  .boot2 : { KEEP(*(.boot2)) } > BOOT2
  .slots : { KEEP(*(.slots)) } > SLOTS
} INSERT BEFORE .text;
