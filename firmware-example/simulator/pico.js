#!/usr/bin/env node
// Runs a UF2 on a simulated Pico, whose MPU-6050 plays a recording again and again.
// Usage: pico.js FIRMWARE.uf2 RECORDING.csv     The file has a header, and six columns in g and radians a second.

import { readFileSync } from "node:fs";
import { chip, received, run, transmit } from "./chip.js";

const FLASH = 0x10000000;
// Time passes far too quickly, so that few instructions go to waiting for the next sample.
const NANOSECONDS_A_CYCLE = 10_000;
const [uf2, recording] = process.argv.slice(2).map((path) => readFileSync(path));

for (let at = 0; at < uf2.length; at += 512) {
  const [address, length] = [12, 16].map((field) => uf2.readUInt32LE(at + field));
  chip.flash.set(uf2.subarray(at + 32, at + 32 + length), address - FLASH);
}

// The simulator has no boot ROM, so these stand in for the functions that write flash.
const ram = (address, length) => chip.sram.subarray(address - 0x20000000).subarray(0, length);
const nothing = () => 0;
const rom = {
  lookup: (_table, code) => addressOf(String.fromCharCode(code & 0xff, code >> 8)),
  C4: (to, from, length) => ram(to, length).set(chip.flash.subarray(from - FLASH).subarray(0, length)),
  RE: (offset, length) => chip.flash.fill(0xff, offset, offset + length),
  RP: (offset, from, length) => ram(from, length).forEach((byte, at) => (chip.flash[offset + at] &= byte)),
  IF: nothing,
  EX: nothing,
  FC: nothing,
  CX: nothing,
};
const addressOf = (name) => 0x101 + 2 * Object.keys(rom).indexOf(name);
chip.bootrom[0x18 / 4] = addressOf("lookup");

// The sensor's registers. It sleeps until it is woken, and takes a sample when the first is read.
const [GYRO_CONFIG, ACCEL_CONFIG, FIRST_READING, POWER] = [0x1b, 0x1c, 0x3b, 0x6b];
const samples = recording.toString().trim().split("\n").slice(1).map((line) => line.split(",").map(Number));
const registers = Buffer.alloc(256);
registers[POWER] = 0x40;
let [register, isAddressed, taken] = [0, false, 0];

function takeSample() {
  const range = (config) => 2 ** ((registers[config] >> 3) & 3);
  const counts = [16384 / range(ACCEL_CONFIG), (131 * 180) / Math.PI / range(GYRO_CONFIG)];
  samples[taken++ % samples.length].slice(0, 6).forEach((reading, axis) => {
    const count = Math.max(-32768, Math.min(32767, Math.round(reading * counts[+(axis > 2)])));
    // The temperature lies between the two sensors.
    registers.writeInt16BE(count, FIRST_READING + 2 * (axis + (axis > 2)));
  });
}

const [i2c, uart] = [chip.i2c[0], chip.uart[0]];
i2c.onConnect = (address) => {
  isAddressed = false;
  i2c.completeConnect(address === 0x68);
};
i2c.onWriteByte = (byte) => {
  if (isAddressed) registers[register++] = byte;
  else [register, isAddressed] = [byte, true];
  i2c.completeWrite(true);
};
i2c.onReadByte = () => {
  if (register === FIRST_READING && !(registers[POWER] & 0x40)) takeSample();
  i2c.completeRead(registers[register++]);
};
uart.onByte = transmit;

const { core } = chip;
run(FLASH + 0x100, () => {
  if (received.length && uart.rxFIFO.empty) uart.feedByte(received.shift());
  if (core.PC < FLASH) {
    core.registers[0] = Object.values(rom)[(core.PC - 0x100) / 2](...core.registers);
    core.PC = core.LR & ~1;
  }
  chip.clock.tick(core.executeInstruction() * NANOSECONDS_A_CYCLE);
});
