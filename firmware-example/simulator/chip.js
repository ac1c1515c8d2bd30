// An RP2040 whose serial port is the standard input and output.

import { writeSync } from "node:fs";
import { ConsoleLogger, LogLevel, RP2040 } from "rp2040js";

export const chip = new RP2040();
chip.logger = new ConsoleLogger(LogLevel.Error);

/** The bytes that the firmware has yet to read. */
export const received = [];
process.stdin.on("data", (bytes) => received.push(...bytes));

/** Ends the simulation once nobody is listening. */
export function transmit(byte) {
  try {
    writeSync(1, Uint8Array.of(byte));
  } catch (error) {
    if (error.code !== "EAGAIN") process.exit(0);
    transmit(byte);
  }
}

/** Starts from the vector table at `address`, and calls `step` for good. */
export function run(address, step) {
  Object.assign(chip.core, { VTOR: address, SP: chip.readUint32(address), PC: chip.readUint32(address + 4) & ~1 });
  (function burst() {
    for (let count = 0; count < 50_000; count++) step();
    setImmediate(burst);
  })();
}
