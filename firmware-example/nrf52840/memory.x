/* An nRF52840 with no SoftDevice or bootloader. The last 64 KB of flash are the slots of src/main.rs. */
MEMORY
{
  FLASH : ORIGIN = 0x00000000, LENGTH = 960K
  RAM   : ORIGIN = 0x20000000, LENGTH = 256K
}
