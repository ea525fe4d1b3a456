// The flame graph's panel: the choice of metric, search, zoom and the keys.
import { data } from "./data.js";
import { button, emptyNote, make, menu, onKeys, searchBox } from "./dom.js";
import { counted, percent } from "./figures.js";
import { FlameCanvas, boxName } from "./flame_canvas.js";
import { FlameTree } from "./flame_tree.js";

/** @import { Box } from "./flame_tree.js" */

const HUES = { leaked: 355, shrank: 130, other: 195 };

class FlameGraph {
  constructor() {
    const known = data.metrics.filter((metric) => data.profiled || !metric.needsProfile);
    this.metrics = menu("Metric", known.map((metric) => metric.name), () => this.load());
    this.metrics.value = data.metric;
    this.direction = menu("Direction", ["what grew", "what shrank"], () => this.load());
    this.search = searchBox("Highlight functions", () => this.highlight());
    this.matched = make("span", { class: "note", role: "status" });
    this.reset = button("Reset zoom", () => this.zoom(this.view.flames.root));
    this.readout = make("div", { class: "readout", "aria-live": "polite" });
    this.nothing = emptyNote("No stack has any of this metric.");
    this.view = new FlameCanvas(new FlameTree(this.metric, this.sign));
    this.element = make("div", "stacked",
      make("div", "toolbar", this.metrics, data.isDifference && this.direction, this.search,
        this.matched, this.reset),
      make("div", "card", this.readout, this.view.element, this.nothing),
      make("p", "note", "Callers are on top. Click or Enter zooms in, Escape zooms out, "
        + "and the arrow keys move."));
    this.listen();
    this.show(this.view.flames);
  }

  get metric() {
    return data.metrics.find(({ name }) => name === this.metrics.value) ?? data.metrics[0];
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
      ArrowUp: () => this.choose(view.chosen.parent),
      ArrowDown: () => this.choose(this.firstCallee()),
      ArrowLeft: () => this.choose(this.neighbour(-1)),
      ArrowRight: () => this.choose(this.neighbour(1)),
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

  load() {
    this.show(new FlameTree(this.metric, this.sign));
  }

  /** @param {FlameTree} flames */
  show(flames) {
    const { view } = this;
    view.flames = flames;
    view.hue = this.metric.name.startsWith("leaked") ? HUES.leaked : HUES.other;
    if (this.sign < 0) view.hue = HUES.shrank;
    view.element.hidden = !flames.root.value;
    this.nothing.hidden = !view.element.hidden;
    this.zoom(flames.root);
    this.highlight();
  }

  /** @param {Box} [box] */
  zoom(box) {
    if (!box) return;
    this.view.zoomed = box;
    this.choose(box);
  }

  /**
   * A box outside the zoomed one takes the zoom along, so that the choice stays in sight.
   * @param {Box} [box]
   */
  choose(box) {
    if (!box) return;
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
    const wanted = this.search.value.toLowerCase();
    view.found = wanted
      ? data.functions.map(({ name }) => name.toLowerCase().includes(wanted)) : undefined;
    this.matched.textContent = view.found
      ? `Found: ${this.valueText(view.flames.valueThrough(view.found))}` : "";
    view.draw();
  }
}

export const flamePanel = () => new FlameGraph().element;
