// Drawing a recording: a thumbnail for the list, and a plot of each channel under a lane of its stretches.
"use strict";

const TRACES = ["#3a7be0", "#d0661a", "#1f9960", "#9a64d6", "#cf4a80", "#7a8596"];
/** The labels in the order of their keys. */
const NAMES = [...INDEX.classes];
/** The fewest samples that a plot zooms in to. */
const NARROWEST = 16;

/** Hues a golden angle apart stay distinct, however many there are. @param {string} label @param {number} opacity */
const tint = (label, opacity) => `hsl(${210 + 137.5 * NAMES.indexOf(label)} ${label ? 70 : 0}% 55% / ${opacity})`;

/** One of the style sheet's colours, in the present theme. @param {string} name */
const themed = (name) => getComputedStyle(document.body).getPropertyValue(name);

/** Users' names only ever enter the page through this, as text. @param {string} tag @param {...(string | Node)} children */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}

/** As `12.5 s`, or `2:05` after a minute, or in samples if there is no rate. @param {number} time @param {boolean} isInSeconds */
function timeText(time, isInSeconds) {
  const short = (/** @type {number} */ number) => String(+number.toFixed(4));
  if (!isInSeconds || time < 60) return short(time) + (isInSeconds ? " s" : "");
  return `${Math.floor(time / 60)}:${time % 60 < 10 ? "0" : ""}${short(time % 60)}`;
}

/** @param {Recording} recording @param {Channel[]} channels @param {Stretch[]} stretches */
function thumbnail({ rows }, channels, stretches) {
  const [canvas, width, height] = [document.createElement("canvas"), 240, 34];
  const pen = /** @type {CanvasRenderingContext2D} */ (Object.assign(canvas, { width, height }).getContext("2d"));
  for (const { start, end, label } of stretches) {
    pen.fillStyle = tint(label, 0.25);
    pen.fillRect((start / rows) * width, 0, ((end - start) / rows) * width, height);
  }
  const shown = channels.slice(0, TRACES.length);
  const [low, high] = extremes(Float32Array.from(shown.flatMap(({ blocks }) => extremes(blocks, 0, Infinity))), 0, Infinity);
  shown.forEach((channel, at) => {
    const [xs, ys] = channel.points(0, rows, width);
    pen.beginPath();
    ys.forEach((y, at) => y !== null && pen.lineTo((xs[at] / rows) * width, 1 + ((high - y) / (high - low) || 0) * (height - 2)));
    pen.strokeStyle = TRACES[at];
    pen.stroke();
  });
  return canvas;
}

class Plots {
  /** The row that is being played. @type {number | undefined} */ playhead;

  /** @param {Labels} labels @param {Channel[]} channels */
  constructor(labels, channels) {
    this.labels = labels;
    this.channels = channels;
    this.recording = labels.recording;
    this.rate = this.recording.rate ?? 1;
    /** The rows in sight. */
    this.start = 0;
    this.end = this.recording.rows;
    const height = Math.max(100, Math.min(320, (innerHeight - byId("plots").offsetTop - 110) / channels.length));
    this.plots = INDEX.channels.map((name, at) => this.plot(name, at, height));
    this.show(this.start, this.end);
  }

  /** @param {string} name @param {number} at @param {number} height */
  plot(name, at, height) {
    // A long column of plots repeats its time axis, so that one is always in sight.
    const hasAxis = at === this.channels.length - 1 || at % 3 === 2;
    const isInSeconds = this.recording.rate !== null;
    const grid = { stroke: () => themed("--grid"), width: 1 };
    const stroke = () => themed("--ink");
    /** @type {uPlot.Options} */
    const options = {
      width: byId("plots").clientWidth,
      height: height + (hasAxis ? 44 : 0),
      padding: [8, 24, hasAxis ? 0 : 8, 0],
      legend: { show: false },
      cursor: { show: false },
      scales: { x: { time: false, range: () => [this.time(this.start), this.time(this.end)] } },
      series: [{}, { stroke: TRACES[at % TRACES.length], points: { show: false } }],
      axes: [
        {
          grid,
          stroke,
          space: 90,
          size: hasAxis ? 28 : 0,
          labelSize: 16,
          ticks: { show: false },
          label: hasAxis ? (isInSeconds ? "time" : "sample") : undefined,
          values: (_, times) => times.map((time) => (hasAxis ? timeText(time, isInSeconds) : "")),
        },
        { grid, stroke, size: 64, space: 24, values: (_, readings) => readings.map((reading) => +reading.toPrecision(7)) },
      ],
      hooks: { drawClear: [(plot) => this.shade(plot, name)] },
    };
    const plot = new uPlot(options, [[], []], byId("plots"));
    plot.over.append(Object.assign(element("bdi", name), { className: "channel" }));
    return plot;
  }

  /** In its file. @param {number} row */
  time(row) {
    return (this.recording.first + row) / this.rate;
  }

  /** The part of some rows that is in sight, as shares of a plot's width. @param {number} start @param {number} end */
  shares(start, end) {
    return [start, end].map((row) => Math.max(0, Math.min(1, (row - this.start) / (this.end - this.start))));
  }

  /** The row at a place on the screen. @param {number} x */
  rowAt(x) {
    const { left, width } = this.plots[0].over.getBoundingClientRect();
    return this.start + ((x - left) / width) * (this.end - this.start);
  }

  /** Paints the stretches, the problems' places and the playhead behind a channel. @param {uPlot} plot @param {string} name */
  shade({ ctx: pen, bbox }, name) {
    /** @type {(start: number, end: number, colour: string, height?: number) => void} */
    const fill = (start, end, colour, height = bbox.height) => {
      if (end <= this.start || start >= this.end) return;
      const [from, to] = this.shares(start, end);
      pen.fillStyle = colour;
      pen.fillRect(bbox.left + from * bbox.width, bbox.top + bbox.height - height, Math.max(2, (to - from) * bbox.width), height);
    };
    pen.save();
    for (const stretch of this.labels.stretches) {
      fill(stretch.start, stretch.end, tint(stretch.label, stretch === this.labels.selected ? 0.35 : 0.14));
    }
    for (const { places } of this.recording.problems.filter(({ channel }) => (channel ?? name) === name)) {
      for (const [start, end] of places) {
        fill(start, end, "#d1242f", 5 * devicePixelRatio);
        // A place of one sample would be too small to find.
        fill(start, start, "#d1242f");
      }
    }
    if (this.playhead !== undefined) fill(this.playhead, this.playhead, themed("--ink"));
    pen.restore();
  }

  /** Shows these rows, or as many as near to them as the recording has. @param {number} start @param {number} end */
  show(start, end) {
    const width = Math.min(Math.max(end - start, NARROWEST), this.recording.rows);
    this.start = Math.max(0, Math.min(start, this.recording.rows - width));
    this.end = this.start + width;
    this.plots.forEach((plot, at) => {
      const [rows, readings] = this.channels[at].points(this.start, this.end, plot.width);
      plot.batch(() => {
        plot.setSize({ width: byId("plots").clientWidth, height: plot.height });
        plot.setData([rows.map((row) => this.time(row)), readings]);
      });
    });
    this.drawLane();
  }

  /** @param {number} factor By how much the rows in sight grow. @param {number} row The one that stays put. */
  zoom(factor, row = (this.start + this.end) / 2) {
    const growth = Math.max(factor, NARROWEST / (this.end - this.start));
    this.show(row - (row - this.start) * growth, row + (this.end - row) * growth);
  }

  /** @param {number} share Of the rows in sight. */
  pan(share) {
    const rows = share * (this.end - this.start);
    this.show(this.start + rows, this.end + rows);
  }

  redraw() {
    for (const plot of this.plots) plot.redraw(false);
    this.drawLane();
  }

  drawLane() {
    const [lane, { left, width }] = [byId("lane"), this.plots[0].bbox];
    Object.assign(lane.style, { marginLeft: `${left / devicePixelRatio}px`, width: `${width / devicePixelRatio}px` });
    lane.replaceChildren();
    this.labels.stretches.forEach((stretch, at) => {
      const [from, to] = this.shares(stretch.start, stretch.end);
      if (from === to) return;
      const bar = lane.appendChild(element("div", stretch.label || "?"));
      for (const edge of ["start", "end"]) bar.appendChild(element("i")).dataset.edge = edge;
      Object.assign(bar.style, { left: `${100 * from}%`, width: `${100 * (to - from)}%`, background: tint(stretch.label, 0.45) });
      [bar.title, bar.dataset.at] = [stretch.label, String(at)];
      bar.classList.toggle("selected", stretch === this.labels.selected);
    });
  }

  destroy() {
    for (const plot of this.plots) plot.destroy();
  }
}
