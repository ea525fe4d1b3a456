// The first panel: the verdict, the headline figures and the largest of everything.
import { heapChart } from "./chart.js";
import { amountOf, data, heldBy, isPresent, plus, siteOf, sumOf, totalsNamed } from "./data.js";
import { card, emptyNote, factList, make } from "./dom.js";
import { amountText, duration, plain, roughSize } from "./figures.js";
import { placeLabel, ranking } from "./stack.js";

/** @import { Amount, Holding } from "./data.js" */

/**
 * Some totals by the line that allocated.
 * @param {string[]} names
 */
function byLine(...names) {
  const totals = totalsNamed(...names);
  /** @type {Map<number, Amount>} */
  const lines = new Map();
  data.stacks.forEach((_, stack) => {
    const place = siteOf(stack);
    lines.set(place, plus(lines.get(place) ?? [0, 0], amountOf(stack, totals)));
  });
  return [...lines].filter(([, amount]) => isPresent(amount));
}

/** An incomplete check is never called clean, and neither is a filtered one. */
export function verdict() {
  const leaked = sumOf("direct", "indirect");
  const filtered = data.functionFilters.length + data.moduleFilters.length > 0;
  const totals = totalsNamed("direct", "indirect");
  const grew = data.stacks.some((_, stack) => amountOf(stack, totals).some((value) => value > 0));
  if (data.problems.length) return { kind: "warning", text: "Incomplete check" };
  if (grew && data.isDifference) return { kind: "bad", text: "New leaks" };
  if (grew) return { kind: "bad", text: `${roughSize(leaked[0])} leaked` };
  const none = data.isDifference || data.onlyNew ? "No new leaks" : "No leaks";
  return { kind: "good", text: filtered ? `${none} in the chosen stacks` : none };
}

/**
 * @param {string} title
 * @param {Amount} amount
 */
function headline(title, amount, kind = "") {
  return make("div", `card headline ${kind}`, make("h2", {}, title),
    make("strong", {}, roughSize(amount[0])), make("span", "note", amountText(amount)));
}

function headlines() {
  const leaked = sumOf("direct", "indirect");
  const suppressed = sumOf("suppressed");
  return make("div", "headlines",
    headline("Leaked", leaked, leaked[0] > 0 ? "bad" : ""),
    isPresent(suppressed) && headline("Suppressed", suppressed),
    headline("Live", sumOf("live")),
    data.profiled && headline("At the peak", sumOf("peak")),
    data.profiled && headline("Allocated in all", sumOf("allocated")));
}

/**
 * @template T
 * @param {string} title
 * @param {string} panel Where the rest is.
 * @param {[T, Amount][]} entries
 * @param {(key: T) => HTMLElement} label
 */
function topCard(title, panel, entries, label) {
  const kind = panel === "leaks" ? "leaked" : "live";
  return card(title, entries.length > 0 && make("a", { href: `#${panel}` }, "See all"),
    entries.length ? ranking(entries, label, kind) : emptyNote("None."));
}

function runFacts() {
  const single = data.processes <= 1 && !data.isDifference;
  return card("Run", factList({
    "Command": data.command || data.program,
    "Process": single && data.pid ? String(data.pid) : "",
    "Snapshots merged": data.processes > 1 ? plain(data.processes) : "",
    "Checked": data.unixTime ? new Date(data.unixTime * 1000).toUTCString() : "",
    "Running for": single && data.milliseconds ? duration(data.milliseconds) : "",
    "Allocator": data.allocator,
    "Stacks": plain(data.stacks.length),
    "Wrappers": data.wrappers.join(", "),
    "Only functions": data.functionFilters.join(", "),
    "Only modules": data.moduleFilters.join(", "),
  }));
}

export function summaryPanel() {
  /** @type {[Holding, Amount][]} */
  const roots = data.holdings.filter((one) => !one.isLeak).map((one) => [one, heldBy(one)]);
  const lead = data.isDifference ? "Change in" : "Most";
  return make("div", "stacked",
    ...data.problems.map((problem) =>
      make("p", { class: "problem", role: "alert" }, `The check was incomplete: ${problem}`)),
    headlines(),
    make("div", "columns",
      topCard(`${lead} leaked, by line`, "leaks", byLine("direct", "indirect"), placeLabel),
      topCard(`${lead} live, by line`, "flame", byLine("live"), placeLabel),
      topCard(`${lead} held, by root`, "holders", roots,
        ({ title }) => make("span", { class: "place", title }, title))),
    data.timeline.length > 0 && card("The heap over time",
      make("a", { href: "#timeline" }, "Explore"), heapChart(170).element),
    runFacts());
}
