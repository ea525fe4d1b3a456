// The timeline's panel: the chart with a cursor, and what was live there.
import { remember } from "./address.js";
import { heapChart } from "./chart.js";
import { data, isFiltered } from "./data.js";
import { button, card, emptyNote, factList, make, onKeys } from "./dom.js";
import { amountText, counted, duration } from "./figures.js";
import { lineList } from "./ranking.js";

/** @import { State } from "./address.js" */
/** @import { Sample } from "./types.js" */

/** @param {Sample} sample */
const momentOf = (sample) => `${duration(sample.milliseconds)}${sample.peak ? ", the peak" : ""}`;

/** @param {Sample} sample */
function sampleFacts(sample) {
  return card(`At ${momentOf(sample)}`, factList({
    "Asked for": amountText(sample.useful),
    "Overhead": isFiltered ? "" : counted(sample.overhead, "byte"),
    "Thread stacks": counted(sample.stackBytes, "byte"),
    "Resident": counted(sample.resident, "byte"),
    "Allocated so far": counted(sample.allocated, "byte"),
  }));
}

function noTimeline() {
  if (data.isDifference || data.processes > 1)
    return emptyNote("A timeline belongs to one run: open the report of a single snapshot.");
  return emptyNote("This snapshot has no timeline. Record one with ",
    make("code", {}, "leakscan run --profile --save FILE -- PROGRAM"), ".");
}

class Timeline {
  /** @param {State} state */
  constructor(state) {
    this.samples = data.timeline;
    /** The cursor follows the pointer until it is pinned. */
    this.pinned = Boolean(this.samples[Number(state.at ?? NaN)]);
    this.peak = Math.max(this.samples.findIndex((sample) => sample.peak), 0);
    this.chosen = this.pinned ? Number(state.at) : this.peak;
    this.openLine = state.line;
    this.cursor = make("span");
    this.below = make("div", "columns moment");
    this.hint = make("span", "note");
    this.unpin = button("Unpin", () => this.pin(false));
    this.resident = make("input", { type: "checkbox" });
    this.resident.checked = Boolean(state.resident);
    this.frame = make("div", { tabindex: 0, role: "slider", "aria-label": "Moment of the run",
      "aria-valuemin": 0, "aria-valuemax": this.samples.length - 1 });
    this.element = make("div", "stacked",
      card("The heap over time", make("label", {}, this.resident, " Show resident size"),
        this.frame, make("div", "toolbar pin", this.hint, this.unpin)),
      this.below);
    this.chart = this.draw();
    this.listen();
    this.showPin();
    this.showMoment();
  }

  draw() {
    const chart = heapChart(260, this.resident.checked);
    chart.plot.append(this.cursor);
    this.frame.replaceChildren(chart.element);
    return chart;
  }

  listen() {
    const { frame, samples } = this;
    frame.addEventListener("pointermove", (event) => this.pinned || this.choose(this.under(event)));
    // On its way to the rows below, the pointer crosses other moments.
    frame.addEventListener("pointerleave", () => this.pinned || this.choose(this.peak));
    frame.addEventListener("click", (event) => this.pin(true, this.under(event)));
    onKeys(frame, {
      ArrowLeft: () => this.pin(true, this.chosen - 1, true),
      ArrowRight: () => this.pin(true, this.chosen + 1, true),
      Home: () => this.pin(true, 0),
      End: () => this.pin(true, samples.length - 1),
      Escape: () => this.pin(false),
    });
    this.resident.addEventListener("change", () => {
      this.chart = this.draw();
      remember({ resident: this.resident.checked ? "1" : "" });
    });
  }

  /**
   * @param {Sample[]} among
   * @param {number} x
   */
  nearest(among, x) {
    const { xOf } = this.chart;
    return among.toSorted((a, b) =>
      Math.abs(xOf(a) - x) - Math.abs(xOf(b) - x) || Number(b.peak) - Number(a.peak))[0];
  }

  /** @param {MouseEvent} event */
  under({ clientX }) {
    const { left, width } = this.chart.plot.getBoundingClientRect();
    return this.samples.indexOf(this.nearest(this.samples, (100 * (clientX - left)) / width));
  }

  /** @param {boolean} pinned */
  pin(pinned, index = this.peak, gradual = false) {
    if (!this.samples[index]) return;
    this.pinned = pinned;
    if (!pinned) this.openLine = "";
    this.choose(index);
    this.showPin();
    remember({ at: pinned ? String(index) : "", line: this.openLine }, gradual);
  }

  showPin() {
    this.cursor.className = this.pinned ? "cursor pinned" : "cursor";
    this.unpin.hidden = !this.pinned;
    this.hint.textContent = this.pinned ? "The cursor is pinned." : "Click to pin the cursor.";
  }

  /** @param {number} index */
  choose(index) {
    if (index === this.chosen) return;
    this.chosen = index;
    this.showMoment();
  }

  showMoment() {
    const sample = this.samples[this.chosen];
    const x = this.chart.xOf(sample);
    this.cursor.style.left = `${x}%`;
    this.frame.setAttribute("aria-valuenow", String(this.chosen));
    this.frame.setAttribute("aria-valuetext", `${momentOf(sample)}: ${amountText(sample.useful)}`);
    this.below.replaceChildren(sampleFacts(sample), this.linesAt(sample.detailed ? sample
      : this.nearest(this.samples.filter((one) => one.detailed), x)));
  }

  /** @param {Sample} [sample] */
  linesAt(sample) {
    if (!sample) return card("Most live, by line", emptyNote("No sample has stacks."));
    return card(`Most live, by line, at ${momentOf(sample)}`, lineList(sample.lines, {
      kind: "live", pageSize: 8, open: this.openLine,
      opened: (line) => {
        this.openLine = line;
        this.pin(true, this.chosen);
      },
    }));
  }
}

/** @param {State} state */
export const timelinePanel = (state) =>
  data.timeline.length ? new Timeline(state).element : noTimeline();
