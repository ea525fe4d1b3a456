// Who holds it: each root, opening to its chains of blocks, and each leak with its structure.
import { remember } from "./address.js";
import { data, heldBy, isPresent, plus, siteOf } from "./data.js";
import { asTarget, card, emptyNote, make, openable, paged } from "./dom.js";
import { amountText, counted, largest, meter, plain, signed } from "./figures.js";
import { Search, searchBox } from "./search.js";
import { callersLabel, matchLabel, placeLabel, stackView } from "./stack.js";

/** @import { State } from "./address.js" */
/** @import { Holding, Step } from "./types.js" */

const DEEPEST_INDENT = 16;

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
function explanation({ isLeak, alone, shared, sharer, cycle, cycleBlocks }) {
  if (!isLeak)
    return make("p", "note",
      isPresent(alone) && `${amountText(alone)} would be freed without it. `,
      isPresent(shared) && `${amountText(shared)} shared with other roots, counted here only. `,
      sharer && `Also held by ${sharer}.`);
  if (!cycle.length) return make("p", "note", "Nothing points to the first step.");
  return make("p", "cycle note", `A cycle of ${counted(cycleBlocks, "block", plain)}: `,
    ...cycle.flatMap((stack) => [placeLabel(siteOf(stack)), " → "]), "back to the first");
}

/**
 * A leak goes by its line, and not by its title.
 * @param {Holding} holding
 * @param {Search} search
 */
const titleMatches = ({ isLeak, title }, search) => !isLeak && search.inText(title);

/**
 * @param {Holding} holding
 * @param {number} full
 * @param {Search} search
 * @param {boolean} open
 */
function holdingView(holding, full, search, open) {
  const kind = holding.isLeak ? "leaked" : "live";
  /** @param {Step} step */
  function stepView(step) {
    const label = make("span", "step", placeLabel(siteOf(step.stack), search),
      step.depth > DEEPEST_INDENT && make("span", "tag", `step ${step.depth + 1}`),
      step.linked && make("span", { class: "tag", title: "A list or a tree" }, "linked"),
      isPresent(step.shared) && make("span", "tag shared", `${signed(step.shared[0])} B shared`),
      matchLabel(step.stack, search) ?? callersLabel(step.stack));
    label.style.setProperty("--depth", String(Math.min(step.depth, DEEPEST_INDENT)));
    return openable(heldRow(step, label, full, kind), () => stackView(step.stack, search));
  }
  function chainView() {
    const shown = titleMatches(holding, search) ? holding.steps
      : holding.steps.filter((step) => search.inStack(step.stack));
    const list = make("div");
    return make("div", "chain", explanation(holding), list, paged(list, shown, stepView));
  }
  const title = holding.stack >= 0 ? placeLabel(siteOf(holding.stack), search)
    : make("span", { class: "place", title: holding.title }, ...search.marked(holding.title));
  return openable(heldRow(holding, title, full, kind), chainView, open,
    (isOpen) => remember({ root: isOpen ? String(data.holdings.indexOf(holding)) : "" }));
}

/**
 * A search opens what it finds, to show why. Otherwise the target is open, or else the largest.
 * @param {string} title
 * @param {Holding[]} holdings
 * @param {Search} search
 * @param {Holding} [target]
 */
function holdingsCard(title, holdings, search, target) {
  const amounts = holdings.map(heldBy);
  const full = largest(amounts.map(([bytes]) => bytes));
  const list = make("div", "holdings");
  const open = target ?? holdings[0];
  const more = paged(list, holdings, (one) =>
    asTarget(holdingView(one, full, search, search.text !== "" || one === open), one === target),
  25, holdings.indexOf(open));
  return card(`${title}: ${amountText(amounts.reduce(plus, [0, 0]))}`, list, more);
}

/** @param {State} state */
export function holdersPanel(state) {
  if (!data.holdings.length)
    return emptyNote(data.isDifference ? "No root's holdings changed." : "No holders to show.");
  const cards = make("div", "stacked");

  /**
   * @param {Search} search
   * @param {Holding} [target]
   */
  function refresh(search, target) {
    const found = data.holdings.filter((holding) =>
      titleMatches(holding, search) || holding.steps.some((step) => search.inStack(step.stack)));
    cards.replaceChildren(found.length ? "" : emptyNote("No root matches."));
    for (const isLeak of [false, true]) {
      const part = found.filter((holding) => holding.isLeak === isLeak);
      if (part.length)
        cards.append(holdingsCard(isLeak ? "Leaked" : "Reachable", part, search, target));
    }
  }

  refresh(new Search(state.search), data.holdings[Number(state.root ?? NaN)]);
  const box = searchBox("Search roots, functions and files", state, refresh, { root: "" });
  return make("div", "stacked", make("div", "toolbar", box), cards);
}
