// The flame graph's panel: the choice of metric, search, zoom and the keys.
import { remember } from "./address.js";
import { data, metricNamed, metrics } from "./data.js";
import { button, emptyNote, make, menu, onKeys } from "./dom.js";
import { counted, percent } from "./figures.js";
import { FlameCanvas, boxName } from "./flame_canvas.js";
import { FlameTree, pathOf } from "./flame_tree.js";
import { Search, searchBox } from "./search.js";

/** @import { State } from "./address.js" */
/** @import { Box } from "./flame_tree.js" */

const HUES = { leaked: 355, shrank: 130, other: 195 };
const DIRECTIONS = ["what grew", "what shrank"];

class FlameGraph {
  /** @param {State} state */
  constructor(state) {
    this.metrics = menu("Metric", metrics.map(({ name }) => name), metricNamed(state.metric).name,
      () => this.load(true));
    this.direction = menu("Direction", DIRECTIONS, DIRECTIONS[Number(state.direction === "shrank")],
      () => this.load(false));
    this.search = new Search(state.search);
    const box = searchBox("Highlight functions", state, (search) => {
      this.search = search;
      this.highlight();
    });
    this.matched = make("span", { class: "note", role: "status" });
    this.reset = button("Reset zoom", () => this.zoom(this.view.flames.root));
    this.readout = make("div", { class: "readout", "aria-live": "polite" });
    this.nothing = emptyNote();
    this.view = new FlameCanvas(this.grow(!state.direction));
    this.element = make("div", "stacked",
      make("div", "toolbar", this.metrics, data.isDifference && this.direction, box,
        this.matched, this.reset),
      make("div", "card", this.readout, this.view.element, this.nothing),
      make("p", "note", "Callers are on top. Click or Enter zooms in, Escape zooms out, "
        + "and the arrow keys move."));
    this.listen();
    this.show(this.view.flames, state.zoom);
  }

  get metric() {
    return metricNamed(this.metrics.value);
  }

  get sign() {
    return this.direction.selectedIndex ? -1 : 1;
  }

  listen() {
    const { view } = this;
    view.canvas.addEventListener("click", (event) => this.zoom(view.boxAt(event)));
    view.canvas.addEventListener("mousemove", (event) =>
      this.describe(view.boxAt(event) ?? view.chosen));
    view.canvas.addEventListener("mouseleave", () => this.describe(view.chosen));
    onKeys(view.element, {
      ArrowUp: () => this.move(view.chosen.parent),
      ArrowDown: () => this.move(this.firstCallee()),
      ArrowLeft: () => this.move(this.neighbour(-1)),
      ArrowRight: () => this.move(this.neighbour(1)),
      Enter: () => this.zoom(view.chosen),
      Escape: () => this.zoom(view.flames.root),
    });
  }

  firstCallee() {
    return this.view.flames.childrenOf(this.view.chosen)[0];
  }

  /** @param {number} step */
  neighbour(step) {
    const siblings = this.view.chosen.parent?.children ?? [];
    return siblings[siblings.indexOf(this.view.chosen) + step];
  }

  /** @param {boolean} mayTurn Whether a difference may go to the direction that has something. */
  grow(mayTurn) {
    const flames = new FlameTree(this.metric, this.sign);
    if (flames.root.value || !mayTurn || !data.isDifference) return flames;
    const opposite = new FlameTree(this.metric, -this.sign);
    if (!opposite.root.value) return flames;
    this.direction.selectedIndex = 1 - this.direction.selectedIndex;
    return opposite;
  }

  /** @param {boolean} mayTurn */
  load(mayTurn) {
    this.show(this.grow(mayTurn));
    const direction = data.isDifference ? this.direction.value.replace("what ", "") : "";
    remember({ metric: this.metric.name, direction, zoom: "" });
  }

  /** @param {FlameTree} flames */
  show(flames, zoomPath = "") {
    const { view } = this;
    view.flames = flames;
    view.hue = this.metric.name.startsWith("leaked") ? HUES.leaked : HUES.other;
    if (this.sign < 0) view.hue = HUES.shrank;
    view.element.hidden = !flames.root.value;
    this.nothing.hidden = !view.element.hidden;
    this.nothing.textContent = data.isDifference
      ? `Nothing ${this.sign < 0 ? "shrank" : "grew"} in this metric.`
      : "No stack has any of this metric.";
    view.zoomed = flames.boxAtPath(zoomPath);
    this.choose(view.zoomed);
    this.highlight();
  }

  /** @param {Box} [box] */
  zoom(box) {
    if (!box) return;
    this.view.zoomed = box;
    this.move(box, false);
  }

  /** @param {Box} [box] */
  move(box, gradual = true) {
    if (!box) return;
    this.choose(box);
    remember({ zoom: pathOf(this.view.zoomed) }, gradual);
  }

  /**
   * A box outside the zoomed one takes the zoom along, so that the choice stays in sight.
   * @param {Box} box
   */
  choose(box) {
    if (box.depth <= this.view.zoomed.depth) this.view.zoomed = box;
    this.reset.disabled = !this.view.zoomed.parent;
    this.view.chosen = box;
    this.view.draw();
    this.view.reveal(box);
    this.describe(box);
  }

  /** @param {number} value */
  valueText(value) {
    const figure = counted(value && this.sign * value, this.metric.countsBlocks ? "block" : "byte");
    return `${figure} (${percent(value, this.view.flames.root.value)})`;
  }

  /** @param {Box} box */
  describe(box) {
    const self = this.view.flames.selfOf(box);
    this.readout.replaceChildren(
      make("span", "place", make("span", "function", boxName(box)), " ",
        make("span", "where", box.parent ? data.functions[box.callable].origin
          : this.metric.summary)),
      make("span", "figure", this.valueText(box.value),
        self > 0 && make("span", "note", `, itself ${this.valueText(self)}`)));
  }

  highlight() {
    const { view } = this;
    view.found = this.search.text
      ? data.functions.map(({ name }) => this.search.inText(name)) : undefined;
    this.matched.textContent = view.found
      ? `Found: ${this.valueText(view.flames.valueThrough(view.found))}` : "";
    view.draw();
  }
}

/** @param {State} state */
export const flamePanel = (state) => new FlameGraph(state).element;
