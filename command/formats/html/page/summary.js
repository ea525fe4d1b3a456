// The first panel: the verdict, the headline figures and the largest of everything.
import { linkTo } from "./address.js";
import { heapChart } from "./chart.js";
import { amountOf, data, hasKinds, heldBy, isFiltered, isPresent, linesOf, sumOf, totalsNamed }
  from "./data.js";
import { card, emptyNote, factList, make } from "./dom.js";
import { amountText, counted, duration, plain, roughSize } from "./figures.js";
import { leakLink } from "./leaks.js";
import { rank, rankedCells } from "./ranking.js";
import { placeLabel } from "./stack.js";

/** @import { Amount, Line } from "./types.js" */

const TOP_ROWS = 6;

/** An incomplete check is never called clean, and a filtered one never passes for the whole. */
export function verdict() {
  const leaked = sumOf("direct", "indirect");
  const totals = totalsNamed("direct", "indirect");
  const grew = data.stacks.some((_, stack) => amountOf(stack, totals).some((value) => value > 0));
  if (data.problems.length) return { kind: "warning", text: "Incomplete check" };
  const some = data.isDifference ? "New leaks"
    : `${data.isLowerBound ? "At least " : ""}${roughSize(leaked[0])} leaked`;
  const none = data.isDifference || data.onlyNew ? "No new leaks"
    : `No leaks${data.isLowerBound ? " found" : ""}`;
  if (!isFiltered) return grew ? { kind: "bad", text: some } : { kind: "good", text: none };
  const part = (grew ? some : none).replace(/^[A-Z]/, (letter) => letter.toLowerCase());
  const whole = `${roughSize(data.unfilteredLeaks[0])} in all`;
  return { kind: grew ? "bad" : "warning",
    text: `Filtered: ${part} in the chosen stacks, ${whole}` };
}

/** What every panel must be read with. */
export function caveats() {
  const filters = [["function", data.functionFilters], ["module", data.moduleFilters]]
    .flatMap(([kind, names]) => (names.length ? `the ${kind} ${[...names].join(" or ")}` : []));
  const warnings = [...data.problems.map((problem) => `The check was incomplete: ${problem}`),
    isFiltered && `This report is filtered: it has only the stacks through ${
      filters.join(" and ")}. The resident size and the regions are the whole process's.`];
  const remarks = [
    data.peakSlack > 0 && `The peak may be off by ${counted(data.peakSlack, "byte", plain)}.`,
    data.isLowerBound && "The leaks are a lower bound: old words in recycled blocks can hide some.",
    data.isSampled && "Stacks were sampled. Every block is counted, but most go by type or shape."];
  return [...warnings.map((text) => text && make("p", { class: "problem", role: "alert" }, text)),
    ...remarks.map((text) => text && make("p", "remark", text))].filter((element) => !!element);
}

/**
 * @param {string} title
 * @param {Amount | number} size
 */
function headline(title, size, kind = "") {
  const [bytes, exact] = typeof size === "number"
    ? [size, counted(size, "byte")] : [size[0], amountText(size)];
  return make("div", `card headline ${kind}`, make("h2", {}, title),
    make("strong", {}, roughSize(bytes)), make("span", "note", exact));
}

function headlines() {
  const leaked = sumOf("direct", "indirect");
  const suppressed = sumOf("suppressed");
  return make("div", "headlines",
    headline("Leaked", leaked, leaked[0] > 0 ? "bad" : ""),
    isPresent(suppressed) && headline("Suppressed", suppressed),
    headline("Live", sumOf("live")),
    data.profiled && headline("At the peak", sumOf("peak")),
    data.profiled && headline("Allocated in all", sumOf("allocated")),
    data.residentSize !== undefined && headline("Resident", data.residentSize));
}

/**
 * @template {{amount: Amount}} T
 * @param {string} title
 * @param {string} all Where the rest is.
 * @param {string} kind The bars' class.
 * @param {T[]} entries
 * @param {(entry: T) => [label: HTMLElement, link: string]} describe
 */
function topCard(title, all, kind, entries, describe) {
  if (!entries.length) return card(title, emptyNote("None."));
  const scale = rank(entries, kind);
  return card(title, make("a", { href: all }, "See all"),
    make("div", "ranking", ...entries.slice(0, TOP_ROWS).map((entry) => {
      const [label, href] = describe(entry);
      return make("a", { class: "ranked", href }, ...rankedCells(label, entry.amount, scale));
    })));
}

/** @param {Line} line */
function largestStack({ stacks }) {
  rank(stacks, "");
  return stacks[0].stack;
}

function topCards() {
  const lead = data.isDifference ? "Change in" : "Most";
  const by = hasKinds ? "by line or type" : "by line";
  const live = { metric: "live-bytes" };
  const roots = data.holdings.map((holding, root) => ({ holding, root, amount: heldBy(holding) }))
    .filter(({ holding }) => !holding.isLeak);
  return make("div", "columns",
    topCard(`${lead} leaked, ${by}`, linkTo("leaks"), "leaked",
      linesOf(totalsNamed("direct", "indirect")),
      (line) => [placeLabel(line.place), leakLink(largestStack(line))]),
    topCard(`${lead} live, ${by}`, linkTo("lines", live), "live", linesOf(totalsNamed("live")),
      ({ place }) => [placeLabel(place), linkTo("lines", { ...live, line: place })]),
    topCard(`${lead} held, by root`, linkTo("holders"), "live", roots,
      ({ holding: { title }, root }) =>
        [make("span", { class: "place", title }, title), linkTo("holders", { root })]));
}

function runFacts() {
  const single = data.processes <= 1 && !data.isDifference;
  return card("Run", factList({
    "Command": data.command || data.program,
    "Old snapshot": data.compared[0],
    "New snapshot": data.compared[1],
    "Process": single && data.pid ? String(data.pid) : "",
    "Processes merged": data.processes > 1 ? plain(data.processes) : "",
    "Checked": data.unixTime ? new Date(data.unixTime * 1000).toUTCString() : "",
    "Running for": single && data.milliseconds ? duration(data.milliseconds) : "",
    "Known from the baseline": data.knownLeaks ? amountText(data.knownLeaks) : "",
    "Fixed since the baseline": data.fixedLeaks ? amountText(data.fixedLeaks) : "",
    "Allocator": data.allocator,
    "Stacks": plain(data.stacks.length),
    "Wrappers": data.wrappers.join(", "),
  }));
}

export function summaryPanel() {
  return make("div", "stacked", headlines(), topCards(),
    data.timeline.length > 0 && card("The heap over time",
      make("a", { href: linkTo("timeline") }, "Explore"), heapChart(170).element),
    runFacts());
}
