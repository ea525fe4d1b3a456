// Draws a flame graph, callers on top. The canvas is only as large as the view, whatever the depth.
import { bareName, data } from "./data.js";
import { make } from "./dom.js";

/** @import { Box, FlameTree } from "./flame_tree.js" */
/** @typedef {{box: Box, left: number, width: number}} Placed */

const ROW = 22;
const THINNEST = 1;

/** @param {Box} box */
export const boxName = (box) => (box.callable < 0 ? "all" : data.functions[box.callable].name);

/**
 * From 0 to 1, and the same for a name in every graph.
 * @param {string} name
 */
function tintOf(name) {
  let hash = 7;
  for (let at = 0; at < name.length; at++) hash = (hash * 31 + name.charCodeAt(at)) % 1009;
  return hash / 1009;
}

/**
 * A C++ name loses its parameters and template arguments, then its scope, before it is cut.
 * @param {string} name
 * @param {number} room In letters.
 */
function fitted(name, room) {
  if (name.length <= room) return name;
  let bare = bareName(name);
  if (bare.length > room) bare = bare.slice(bare.lastIndexOf(":") + 1);
  bare ||= name;
  return bare.length > room ? `${bare.slice(0, room - 1)}…` : bare;
}

export class FlameCanvas {
  /** @param {FlameTree} flames */
  constructor(flames) {
    this.flames = flames;
    this.zoomed = flames.root;
    this.chosen = flames.root;
    /** @type {boolean[] | undefined} The functions that a search found. */
    this.found = undefined;
    this.hue = 0;
    /** @type {Placed[]} */
    this.drawn = [];
    this.canvas = make("canvas");
    this.extent = make("div", {}, this.canvas);
    this.element = make("div", { class: "flame", tabindex: 0, role: "application",
      "aria-label": "Flame graph. Arrow keys move, Enter zooms in and Escape zooms out." },
    this.extent);
    this.element.addEventListener("scroll", () => this.draw());
    document.addEventListener("themechange", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.element);
  }

  /** @param {MouseEvent} event */
  boxAt({ offsetX, offsetY }) {
    const depth = Math.floor((offsetY + this.element.scrollTop) / ROW);
    return this.drawn.find(({ box, left, width }) =>
      box.depth === depth && offsetX >= left && offsetX < left + width)?.box;
  }

  /** @param {Box} box */
  reveal(box) {
    const { scrollTop, clientHeight } = this.element;
    const lowest = (box.depth + 1) * ROW - clientHeight;
    this.element.scrollTop = Math.min(Math.max(scrollTop, lowest), box.depth * ROW);
  }

  /**
   * The boxes in view: the zoomed one and its callers at full width, then what is wide enough.
   * @param {number} width
   * @param {number} firstRow
   * @param {number} lastRow
   */
  layOut(width, firstRow, lastRow) {
    const scale = width / this.zoomed.value;
    /** @param {number} value */
    const pixelOf = (value) => Math.round((value - this.zoomed.start) * scale);
    /** @type {Placed[]} */
    const placed = [];
    for (let box = this.zoomed.parent; box; box = box.parent)
      placed.unshift({ box, left: 0, width });
    const pending = [this.zoomed];
    for (let box = pending.pop(); box; box = pending.pop()) {
      if (box.value * scale < THINNEST || box.depth > lastRow) continue;
      const left = pixelOf(box.start);
      placed.push({ box, left, width: pixelOf(box.start + box.value) - left });
      for (const child of this.flames.childrenOf(box)) pending.push(child);
    }
    return placed.filter(({ box }) => box.depth >= firstRow);
  }

  /**
   * @param {Box} box
   * @param {number} light The theme's lightness, in percent.
   */
  colorOf(box, light) {
    if (this.found?.[box.callable]) return `hsl(290 65% ${light}%)`;
    if (this.found || box.callable < 0 || box.depth < this.zoomed.depth)
      return `hsl(220 12% ${light > 50 ? 88 : 24}%)`;
    const tint = tintOf(boxName(box));
    return `hsl(${this.hue + 36 * tint} ${light > 50 ? 85 : 50}% ${light - 4 + 8 * tint}%)`;
  }

  draw() {
    this.extent.style.height = `${this.flames.rowsOf(this.zoomed) * ROW}px`;
    const { clientWidth, clientHeight, scrollTop } = this.element;
    const height = Math.min(clientHeight, this.extent.offsetHeight);
    const pen = this.canvas.getContext("2d");
    if (!pen || !clientWidth) return;
    this.canvas.width = clientWidth * devicePixelRatio;
    this.canvas.height = height * devicePixelRatio;
    this.canvas.style.height = `${height}px`;
    const style = getComputedStyle(this.element);
    const light = Number(style.getPropertyValue("--flame-light"));
    pen.scale(devicePixelRatio, devicePixelRatio);
    pen.font = `12px ${style.fontFamily}`;
    const ink = style.color;
    pen.strokeStyle = ink;
    pen.lineWidth = 2;
    const letter = pen.measureText("m").width;
    const faint = style.getPropertyValue("--faint");

    this.drawn = this.layOut(clientWidth, scrollTop / ROW - 1, (scrollTop + height) / ROW);
    for (const { box, left, width } of this.drawn) {
      const top = box.depth * ROW - scrollTop;
      // Shows under the callees that are too thin to draw, which would pass for the box's own cost.
      pen.fillStyle = faint;
      const callees = width * (1 - this.flames.selfOf(box) / box.value);
      pen.fillRect(left, top + ROW, Math.max(Math.floor(callees) - 1, 0), 3);
      const inner = width > 3 ? width - 1 : width;
      pen.clearRect(left, top, width, ROW - 1);
      pen.fillStyle = this.colorOf(box, light);
      pen.fillRect(left, top, inner, ROW - 1);
      if (box === this.chosen && box.parent) pen.strokeRect(left + 1, top + 1, inner - 2, ROW - 3);
      const room = Math.floor((width - 10) / letter);
      if (room < 3) continue;
      pen.fillStyle = ink;
      pen.fillText(fitted(boxName(box), room), left + 5, top + 15);
    }
  }
}
