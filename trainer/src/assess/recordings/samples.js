// A recording's samples: decoding them, reducing them for a plot, and playing them.
"use strict";

/**
 * @typedef {{start: number, end: number, label: string}} Stretch In samples from 0, without the end.
 * @typedef {{kind: string, channel: string | null, message: string, places: [number, number][]}} Problem
 * @typedef {object} Recording
 * @property {string} name
 * @property {number} first Its first sample's place in its file.
 * @property {number} rows
 * @property {number | null} rate
 * @property {string | null} label The class of all its rows, if they have one.
 * @property {Stretch[]} stretches In order, and never overlapping.
 * @property {boolean} canLabel
 * @property {boolean} isNewestFirst Whether its file has the rows in the opposite order.
 * @property {Problem[]} problems
 * @property {[number, number][] | null} scales Each channel's centre and reach, if a reading is a byte.
 */

/** @type {(id: string) => HTMLElement} */
const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {{channels: string[], classes: string[], step: number, recordings: Recording[]}} */
const INDEX = JSON.parse(byId("index").textContent ?? "");
const ENCODED = document.querySelectorAll(".samples");
/** The samples that one stored minimum and maximum stand for. */
const BLOCK = 256;

class Channel {
  /** @param {Float32Array} values One in `INDEX.step` of the samples. */
  constructor(values) {
    this.values = values;
    this.blocks = new Float32Array(2 * Math.ceil(values.length / BLOCK));
    for (let at = 0; at < values.length; at += BLOCK) {
      this.blocks.set(extremes(values, at, at + BLOCK), (2 * at) / BLOCK);
    }
  }

  /**
   * The points that draw these rows on so many pixels. Each pixel keeps its extremes, so no spike is lost.
   * @param {number} start @param {number} end @param {number} pixels
   * @returns {[number[], (number | null)[]]}
   */
  points(start, end, pixels) {
    const first = Math.floor(start / INDEX.step);
    const last = Math.min(Math.ceil(end / INDEX.step) + 1, this.values.length);
    const width = Math.ceil((last - first) / pixels);
    const [rows, readings] = [/** @type {number[]} */ ([]), /** @type {number[]} */ ([])];
    for (let at = first; at < last; at += width) {
      const block = (/** @type {number} */ at) => 2 * Math.floor(at / BLOCK);
      const found =
        width > 4 * BLOCK ? extremes(this.blocks, block(at), block(at + width) + 2) : extremes(this.values, at, at + width);
      if (this.values[at] > this.values[at + width - 1]) found.reverse();
      rows.push(at * INDEX.step, (at + (width - 1) / 2) * INDEX.step);
      readings.push(...found);
    }
    return [rows, readings.map((reading) => (Number.isNaN(reading) ? null : reading))];
  }
}

/** The least and the greatest, or NaN if all are missing. @param {Float32Array} values @param {number} from @param {number} to */
function extremes(values, from, to) {
  let [low, high] = [Infinity, -Infinity];
  for (let at = from, end = Math.min(to, values.length); at < end; at++) {
    if (values[at] < low) low = values[at];
    if (values[at] > high) high = values[at];
  }
  return low <= high ? [low, high] : [NaN, NaN];
}

/** The inverse of `encode` in mod.rs. @param {number} index The recording's. */
function decode(index) {
  const text = atob(ENCODED[index].textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const { scales, rows } = INDEX.recordings[index];
  const count = Math.ceil(rows / INDEX.step);
  return INDEX.channels.map((_, channel) => {
    if (!scales) return new Channel(new Float32Array(bytes.buffer, 4 * channel * count, count));
    const [centre, reach] = scales[channel];
    const [levels, values] = [new Int8Array(bytes.buffer, channel * count, count), new Float32Array(count)];
    for (let at = 0; at < count; at++) {
      values[at] = levels[at] === -128 ? NaN : centre + (reach * levels[at] * Math.abs(levels[at])) / 127 ** 2;
    }
    return new Channel(values);
  });
}

/** Browsers play nothing slower, in samples a second. */
const SLOWEST_SOUND = 3000;
const LONGEST_SOUND_SECONDS = 600;

class Player {
  /** @type {AudioContext | undefined} */ context;
  /** @type {AudioBufferSourceNode | undefined} */ source;
  /** The row that is being heard. */ row = () => 0;

  /**
   * Plays some rows at full volume, whatever their units and offset.
   * @param {Channel} channel @param {number} rate @param {number} start @param {number} end
   */
  play(channel, rate, start, end) {
    const last = Math.min(end, start + LONGEST_SOUND_SECONDS * rate);
    const values = channel.values.subarray(start / INDEX.step, Math.ceil(last / INDEX.step));
    const [low, high] = extremes(values, 0, values.length);
    const context = (this.context ??= new AudioContext());
    const buffer = context.createBuffer(1, values.length, rate / INDEX.step);
    buffer.copyToChannel(values.map((value) => (2 * value - low - high) / (high - low) || 0), 0);
    const [source, began] = [new AudioBufferSourceNode(context, { buffer }), context.currentTime];
    source.connect(context.destination);
    source.onended = () => this.source === source && this.stop();
    source.start();
    [this.source, this.row] = [source, () => start + (context.currentTime - began) * rate];
  }

  stop() {
    this.source?.stop();
    this.source = undefined;
  }
}
