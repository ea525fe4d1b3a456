// The timeline's panel: the chart with a cursor, and what was live there.
import { heapChart } from "./chart.js";
import { data } from "./data.js";
import { card, emptyNote, factList, make, onKeys } from "./dom.js";
import { amountText, counted, duration } from "./figures.js";
import { placeLabel, ranking } from "./stack.js";

/** @import { Amount, Sample } from "./data.js" */

/** @param {Sample} sample */
const momentOf = (sample) => `${duration(sample.milliseconds)}${sample.peak ? ", the peak" : ""}`;

/** @param {Sample} sample */
function sampleFacts(sample) {
  return card(`At ${momentOf(sample)}`, factList({
    "Asked for": amountText(sample.useful),
    "Overhead": counted(sample.overhead, "byte"),
    "Thread stacks": counted(sample.stackBytes, "byte"),
    "Resident": counted(sample.resident, "byte"),
    "Allocated so far": counted(sample.allocated, "byte"),
  }));
}

/** @param {Sample} [sample] */
function sampleLines(sample) {
  if (!sample) return card("Most live, by line", emptyNote("No sample has stacks."));
  /** @type {[number, Amount][]} */
  const lines = [];
  for (let at = 0; at < sample.lines.length; at += 3)
    lines.push([sample.lines[at], [sample.lines[at + 1], sample.lines[at + 2]]]);
  return card(`Most live, by line, at ${momentOf(sample)}`, ranking(lines, placeLabel, "live"));
}

function noTimeline() {
  if (data.isDifference || data.processes > 1)
    return emptyNote("A timeline belongs to one run: open the report of a single snapshot.");
  return emptyNote("This snapshot has no timeline. Record one with ",
    make("code", {}, "leakscan run --profile --save FILE -- PROGRAM"), ".");
}

export function timelinePanel() {
  const samples = data.timeline;
  if (!samples.length) return noTimeline();
  const cursor = make("span", "cursor");
  const below = make("div", "columns");
  const resident = make("input", { type: "checkbox" });
  const frame = make("div", { tabindex: 0, role: "slider", "aria-label": "Moment of the run",
    "aria-valuemin": 0, "aria-valuemax": samples.length - 1 });
  let chart = heapChart(300);
  let chosen = Math.max(samples.findIndex((sample) => sample.peak), 0);

  /**
   * @param {Sample[]} among
   * @param {number} x
   */
  const nearest = (among, x) =>
    among.toSorted((a, b) => Math.abs(chart.xOf(a) - x) - Math.abs(chart.xOf(b) - x))[0];

  /** @param {number} index */
  function choose(index) {
    const sample = samples[index];
    if (!sample) return;
    chosen = index;
    cursor.style.left = `${chart.xOf(sample)}%`;
    frame.setAttribute("aria-valuenow", String(index));
    frame.setAttribute("aria-valuetext", `${momentOf(sample)}: ${amountText(sample.useful)}`);
    below.replaceChildren(sampleFacts(sample), sampleLines(sample.detailed ? sample
      : nearest(samples.filter((one) => one.detailed), chart.xOf(sample))));
  }

  function redraw() {
    chart = heapChart(300, resident.checked);
    chart.plot.append(cursor);
    frame.replaceChildren(chart.element);
    choose(chosen);
  }

  frame.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = chart.plot.getBoundingClientRect();
    choose(samples.indexOf(nearest(samples, (100 * (clientX - left)) / width)));
  });
  onKeys(frame, {
    ArrowLeft: () => choose(chosen - 1),
    ArrowRight: () => choose(chosen + 1),
    Home: () => choose(0),
    End: () => choose(samples.length - 1),
  });
  resident.addEventListener("change", redraw);
  redraw();
  return make("div", "stacked",
    card("The heap over time", make("label", {}, resident, " Show resident size"), frame), below);
}
