#!/usr/bin/env node
// Runs a program for the `m0` board on an RP2040's Cortex-M0+, with a timer that counts its cycles.
// Usage: cycles.js PROGRAM.elf

import { readFileSync } from "node:fs";
import { chip, received, run, transmit } from "./chip.js";

// That board's flash is where the RP2040 has its boot ROM. Neither makes the core wait.
const [elf, flash] = [readFileSync(process.argv[2]), Buffer.alloc(256 * 1024)];
for (let segment = 0; segment < elf.readUInt16LE(44); segment++) {
  const field = (at) => elf.readUInt32LE(elf.readUInt32LE(28) + 32 * segment + at);
  if (field(0) === 1 && field(16) > 0) elf.copy(flash, field(12), field(4), field(4) + field(16));
}
chip.bootrom = new Uint32Array(flash.buffer);

// Its registers, as src/board/m0.rs has them. The timer ticks as often in a cycle as QEMU's does in an instruction.
const reads = {
  0x40002108: () => +(received.length > 0),
  0x4000211c: () => 1,
  0x40002518: () => received.shift(),
  0x40008540: () => Math.round(chip.core.cycles * 16.384) % 2 ** 32,
};
const isRegister = (address) => address >>> 29 === 2;
const [read, write] = [chip.readUint32.bind(chip), chip.writeUint32.bind(chip)];
chip.readUint32 = (address) => (isRegister(address) ? (reads[address]?.() ?? 0) : read(address));
chip.writeUint32 = (address, value) => {
  if (address === 0x4000251c) transmit(value);
  else if (!isRegister(address)) write(address, value);
};

run(0, () => chip.core.executeInstruction());
