// A recording's labels: editing them, and writing them as a label file.
"use strict";

class Labels {
  /** @type {Stretch | undefined} */ selected;
  /** The stretches before each edit, as JSON. @type {string[]} */ history = [];

  /** @param {Recording} recording */
  constructor(recording) {
    this.recording = recording;
    this.stretches = recording.stretches;
    this.saved = JSON.stringify(this.stretches);
    this.settled = this.saved;
  }

  get isUnsaved() {
    return this.settled !== this.saved;
  }

  /** Ends an edit. A sample has one label, so the selected stretch takes its place from any others. */
  settle() {
    const top = this.selected;
    const rest = (/** @type {Stretch} */ other) =>
      !top || other === top
        ? [other]
        : [{ ...other, end: Math.min(other.end, top.start) }, { ...other, start: Math.max(other.start, top.end) }];
    this.stretches = this.stretches.flatMap(rest).filter(({ start, end }) => start < end);
    this.stretches.sort((a, b) => a.start - b.start);
    if (top && !this.stretches.includes(top)) this.selected = undefined;
    const now = JSON.stringify(this.stretches);
    if (now !== this.settled) this.history.push(this.settled);
    this.settled = now;
  }

  remove() {
    this.stretches = this.stretches.filter((stretch) => stretch !== this.selected);
    this.selected = undefined;
    this.settle();
  }

  undo() {
    this.settled = this.history.pop() ?? this.settled;
    [this.stretches, this.selected] = [JSON.parse(this.settled), undefined];
  }

  /** Downloads the label file, and returns its name. */
  save() {
    const { name, rows, isNewestFirst } = this.recording;
    const lines = this.stretches.map(({ start, end, label }) => {
      const cell = /^[\p{L}\p{N}_-]+$/u.test(label) ? label : `"${label.replaceAll('"', '""')}"`;
      return isNewestFirst ? `${rows - end},${rows - start},${cell}\n` : `${start},${end},${cell}\n`;
    });
    const file = new Blob(["start_sample,end_sample,label\n", ...(isNewestFirst ? lines.reverse() : lines)], { type: "text/csv" });
    const link = document.createElement("a");
    link.download = `${name.replace(/^.*[/\\]/, "").replace(/\.[^.]*$/, "")}.labels.csv`;
    link.href = URL.createObjectURL(file);
    link.click();
    this.saved = this.settled;
    return link.download;
  }
}
