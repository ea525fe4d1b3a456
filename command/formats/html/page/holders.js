// Who holds it: each root, opening to its chains of blocks, and each leak with its structure.
import { data, heldBy, isPresent, plus, siteOf, stackSearch } from "./data.js";
import { card, emptyNote, make, paged, searchBox } from "./dom.js";
import { amountText, counted, largest, meter, plain, signed } from "./figures.js";
import { callersLabel, placeLabel, stackView } from "./stack.js";

/** @import { Holding, Step } from "./data.js" */

const DEEPEST_INDENT = 16;

/**
 * A row that opens, with contents that are made only then.
 * @param {HTMLElement} summary
 * @param {() => HTMLElement} contents
 */
function openable(summary, contents, open = false) {
  const element = make("details", {}, summary);
  element.addEventListener("toggle", () => element.append(contents()), { once: true });
  element.open = open;
  return element;
}

/**
 * @param {Holding | Step} part
 * @param {HTMLElement} label
 * @param {number} full The bytes that fill the bar.
 * @param {string} kind The bar's class.
 */
function heldRow(part, label, full, kind) {
  const amount = heldBy(part);
  return make("summary", {}, label,
    make("span", "figure note", counted(amount[1], "block")),
    make("span", "figure", `${signed(amount[0])} B`),
    meter(full, { [kind]: part.alone[0], shared: part.shared[0] }));
}

/** @param {Holding} holding */
function explanation({ isLeak, alone, shared, cycle, cycleBlocks }) {
  if (!isLeak)
    return make("p", "note", `${amountText(alone)} would be freed without it.`,
      isPresent(shared) && ` ${amountText(shared)} shared with other roots, counted here only.`);
  if (!cycle.length) return make("p", "note", "Nothing points to the first step.");
  return make("p", "cycle note", `A cycle of ${counted(cycleBlocks, "block", plain)}: `,
    ...cycle.flatMap((stack) => [placeLabel(siteOf(stack)), " → "]), "back to the first");
}

/**
 * @param {Holding} holding
 * @param {number} full
 */
function holdingView(holding, full, open = false) {
  const kind = holding.isLeak ? "leaked" : "live";
  /** @param {Step} step */
  function stepView(step) {
    const label = make("span", "step", placeLabel(siteOf(step.stack)),
      step.depth > DEEPEST_INDENT && make("span", "tag", `step ${step.depth + 1}`),
      step.linked && make("span", { class: "tag", title: "A list or a tree" }, "linked"),
      isPresent(step.shared) && make("span", "tag shared", `${signed(step.shared[0])} B shared`),
      callersLabel(step.stack));
    label.style.marginLeft = `${1.25 * Math.min(step.depth, DEEPEST_INDENT)}em`;
    return openable(heldRow(step, label, full, kind), () => stackView(step.stack));
  }
  const title = holding.stack >= 0 ? placeLabel(siteOf(holding.stack))
    : make("span", { class: "place", title: holding.title }, holding.title);
  return openable(heldRow(holding, title, full, kind), () => {
    const steps = make("div");
    return make("div", "chain", explanation(holding), steps, paged(steps, holding.steps, stepView));
  }, open);
}

/**
 * @param {string} title
 * @param {Holding[]} holdings
 */
function holdingsCard(title, holdings) {
  const amounts = holdings.map(heldBy);
  const full = largest(amounts.map(([bytes]) => bytes));
  const list = make("div", "holdings");
  const more = paged(list, holdings, (one) => holdingView(one, full, one === holdings[0]), 25);
  return card(`${title}: ${amountText(amounts.reduce(plus, [0, 0]))}`, list, more);
}

export function holdersPanel() {
  if (!data.holdings.length)
    return emptyNote(data.isDifference ? "No root's holdings changed." : "No holders to show.");
  const cards = make("div", "stacked");
  const search = searchBox("Search roots, functions and files", refresh);

  function refresh() {
    const matches = stackSearch(search.value);
    const found = data.holdings.filter(({ title, steps }) =>
      title.toLowerCase().includes(search.value.toLowerCase())
      || steps.some((step) => matches(step.stack)));
    cards.replaceChildren(found.length ? "" : emptyNote("No root matches."));
    for (const isLeak of [false, true]) {
      const part = found.filter((holding) => holding.isLeak === isLeak);
      if (part.length) cards.append(holdingsCard(isLeak ? "Leaked" : "Reachable", part));
    }
  }

  refresh();
  return make("div", "stacked", make("div", "toolbar", search), cards);
}
