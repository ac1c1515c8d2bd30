// The list of recordings, and what the pointer, the keys and the buttons do.
"use strict";

const KEYS = [..."1234567890"];
/** A shorter drag, in pixels, is a click. */
const LEAST_DRAG = 4;

const allLabels = INDEX.recordings.map((recording) => new Labels(recording));
const player = new Player();
const newLabel = /** @type {HTMLInputElement} */ (byId("new-label"));
/** The recording in sight, and the label that the next stretch gets. */
let [current, latestLabel] = [0, ""];
/** @type {Plots} */
let view;

const entries = INDEX.recordings.map(({ name, label, problems }, at) => {
  const facts = [...(label === null ? [] : [label]), ...new Set(problems.map(({ kind }) => kind))];
  const picture = Object.assign(element("span"), { className: "thumbnail" });
  const entry = element("button", element("bdi", name), element("small", facts.join(" · ")), picture);
  entry.classList.toggle("suspect", problems.length > 0);
  [entry.dataset.at, entry.onclick] = [String(at), () => openRecording(at)];
  return byId("list").appendChild(entry);
});

// Only the thumbnails in sight are drawn, so that thousands of clips open at once.
const inSight = new IntersectionObserver((changes) => {
  for (const { target, isIntersecting } of changes) {
    const at = Number(/** @type {HTMLElement} */ (target).dataset.at);
    const draw = () => thumbnail(INDEX.recordings[at], at === current ? view.channels : decode(at), allLabels[at].stretches);
    target.lastElementChild?.replaceChildren(isIntersecting ? draw() : "");
  }
});

/** @param {number} at */
function openRecording(at) {
  const { name, rows, rate, problems, canLabel } = INDEX.recordings[at];
  entries[current].ariaCurrent = "false";
  [current, entries[at].ariaCurrent] = [at, "true"];
  const length = rate ? `${rows} samples at ${+rate.toPrecision(5)} Hz` : `${rows} rows`;
  byId("name").replaceChildren(element("bdi", name), " ", element("small", length));
  byId("problems").replaceChildren(...problems.map(({ kind, message }) => element("li", element("b", kind), " ", message)));
  byId("play").hidden = (rate ?? 0) / INDEX.step < SLOWEST_SOUND;
  document.body.classList.toggle("fixed", !canLabel);
  player.stop();
  view?.destroy();
  view = new Plots(allLabels[at], decode(at));
  refresh();
}

/** Shows the state of the labels. @param {string} [status] In place of the selected stretch's times. */
function refresh(status) {
  const { selected, isUnsaved, history, recording } = view.labels;
  const time = (/** @type {number} */ row) => timeText(view.time(row), recording.rate !== null);
  const times = selected && `${time(selected.start)} to ${time(selected.end)}: ${selected.label || "press a label's key, or type a new one"}`;
  byId("status").textContent = status ?? times ?? "";
  byId("delete").toggleAttribute("disabled", !selected);
  byId("undo").toggleAttribute("disabled", history.length === 0);
  entries[current].classList.toggle("unsaved", isUnsaved);
  byId("name").classList.toggle("unsaved", isUnsaved);
  view.redraw();
}

/** @param {string} label @param {number} at */
function addKey(label, at) {
  const key = byId("keys").appendChild(element("button", element("kbd", KEYS[at] ?? ""), element("bdi", label)));
  [key.style.background, key.onclick] = [tint(label, 0.3), () => nameSelected(label)];
}

/** @param {string | undefined} label */
function nameSelected(label) {
  if (!label) return;
  if (!NAMES.includes(label)) addKey(label, NAMES.push(label) - 1);
  latestLabel = label;
  if (view.labels.selected) view.labels.selected.label = label;
  view.labels.settle();
  refresh();
}

function save() {
  const { labels } = view;
  if (!labels.recording.canLabel) return;
  labels.selected = labels.stretches.find(({ label }) => !label);
  if (labels.selected) view.pan((labels.selected.start - view.start) / (view.end - view.start) - 0.25);
  if (labels.selected) refresh("Not saved: name or delete the selected stretch first.");
  else if (labels.stretches.length === 0 && labels.recording.label !== null) refresh("Not saved: mark a stretch first.");
  else refresh(`Saved ${labels.save()} with your downloads. Move it beside ${labels.recording.name}.`);
}

function togglePlaying() {
  if (player.source || byId("play").hidden) return player.stop();
  const [playing, { start, end }] = [view, view.labels.selected ?? view];
  player.play(view.channels[0], view.rate, start, end);
  (function follow() {
    playing.playhead = player.source && player.row();
    byId("play").textContent = player.source ? "Stop" : "Play";
    if (playing === view) view.redraw();
    if (player.source) requestAnimationFrame(follow);
  })();
}

/**
 * Follows a drag until the button is released.
 * @param {PointerEvent} press @param {(from: number, to: number) => void} move Hears the rows of the press and the pointer.
 */
function drag(press, move) {
  const [from, ended] = [Math.round(view.rowAt(press.clientX)), new AbortController()];
  let hasMoved = false;
  const follow = (/** @type {PointerEvent} */ { clientX }) => {
    hasMoved ||= Math.abs(clientX - press.clientX) >= LEAST_DRAG;
    if (hasMoved) move(from, Math.round(view.rowAt(clientX)));
    refresh();
  };
  const release = () => {
    ended.abort();
    view.labels.settle();
    refresh();
    if (view.labels.selected && NAMES.length === 0) newLabel.focus();
  };
  addEventListener("pointermove", follow, ended);
  for (const type of ["pointerup", "pointercancel"]) addEventListener(type, release, ended);
}

/** @type {(row: number, least?: number, most?: number) => number} */
const clamped = (row, least = 0, most = view.recording.rows) => Math.max(least, Math.min(most, row));

byId("plots").onpointerdown = (press) => {
  const { labels } = view;
  if (press.button !== 0 || !labels.recording.canLabel) return;
  const [row, stretch] = [view.rowAt(press.clientX), { start: 0, end: 0, label: latestLabel }];
  labels.selected = labels.stretches.find(({ start, end }) => start <= row && row < end);
  drag(press, (from, to) => {
    if (labels.selected !== stretch) labels.stretches.push((labels.selected = stretch));
    [stretch.start, stretch.end] = [clamped(Math.min(from, to)), clamped(Math.max(from, to))];
  });
};

byId("lane").onpointerdown = (press) => {
  const target = /** @type {HTMLElement} */ (press.target);
  const stretch = view.labels.stretches[Number(target.closest("div")?.dataset.at)];
  if (press.button !== 0 || !stretch || !view.recording.canLabel) return;
  const [{ start, end }, { edge }] = [(view.labels.selected = stretch), target.dataset];
  drag(press, (from, to) => {
    const shift = clamped(to - from, -start, view.recording.rows - end);
    if (edge === "start") stretch.start = clamped(start + to - from, 0, end - 1);
    else if (edge === "end") stretch.end = clamped(end + to - from, start + 1);
    else [stretch.start, stretch.end] = [start + shift, end + shift];
  });
};

byId("plots").onwheel = (event) => {
  // Beside the plots, the wheel still scrolls the page.
  if (!(/** @type {HTMLElement} */ (event.target).closest(".u-over"))) return;
  event.preventDefault();
  const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
  if (isSideways) view.pan((event.deltaX || event.deltaY) / 800);
  else view.zoom(2 ** (event.deltaY / 200), view.rowAt(event.clientX));
};

/** Opens the next recording that the filter lets through. @param {1 | -1} step */
function openNext(step) {
  let at = current + step;
  while (entries[at]?.hidden) at += step;
  if (entries[at]) openRecording(at);
  entries[at]?.scrollIntoView({ block: "nearest" });
}

/** Each action's button, if it has one, and its keys. @type {[string | null, string[], () => void][]} */
const ACTIONS = [
  ["zoom-in", ["+", "="], () => view.zoom(0.5)],
  ["zoom-out", ["-"], () => view.zoom(2)],
  ["zoom-all", ["Home"], () => view.show(0, view.recording.rows)],
  ["play", [" "], togglePlaying],
  ["delete", ["Delete", "Backspace"], () => (view.labels.remove(), refresh())],
  ["undo", ["Ctrl+z"], () => (view.labels.undo(), refresh())],
  ["save", ["Ctrl+s"], save],
  [null, ["n"], () => newLabel.focus()],
  [null, ["Escape"], () => ((view.labels.selected = undefined), refresh())],
  [null, ["ArrowLeft"], () => view.pan(-0.25)],
  [null, ["ArrowRight"], () => view.pan(0.25)],
  [null, ["ArrowUp"], () => openNext(-1)],
  [null, ["ArrowDown"], () => openNext(1)],
];
KEYS.forEach((key, at) => ACTIONS.push([null, [key], () => nameSelected(NAMES[at])]));
for (const [button, , act] of ACTIONS) if (button) byId(button).onclick = act;

addEventListener("keydown", (event) => {
  const key = (event.ctrlKey || event.metaKey ? "Ctrl+" : "") + event.key.replace(/^[A-Z]$/, (letter) => letter.toLowerCase());
  const action = ACTIONS.find(([, keys]) => keys.includes(key));
  if (!action || event.altKey || (event.target instanceof HTMLInputElement && key !== "Ctrl+s")) return;
  event.preventDefault();
  action[2]();
});

newLabel.onkeydown = (/** @type {KeyboardEvent} */ { key, isComposing }) => {
  if (isComposing || (key !== "Enter" && key !== "Escape")) return;
  if (key === "Enter") nameSelected(newLabel.value.trim());
  newLabel.value = "";
  newLabel.blur();
};

byId("filter").oninput = ({ target }) => {
  const wanted = /** @type {HTMLInputElement} */ (target).value.toLowerCase();
  for (const entry of entries) entry.hidden = !entry.textContent?.toLowerCase().includes(wanted);
};

matchMedia("(prefers-color-scheme: dark)").onchange = () => openRecording(current);
addEventListener("resize", () => view.show(view.start, view.end));
addEventListener("beforeunload", (event) => allLabels.some(({ isUnsaved }) => isUnsaved) && event.preventDefault());

const suspects = INDEX.recordings.filter(({ problems }) => problems.length > 0).length;
byId("count").textContent = `Recordings: ${entries.length}. With problems: ${suspects}.`;
NAMES.forEach(addKey);
openRecording(0);
for (const entry of entries) inSight.observe(entry);
