// The leak records, to sort and search, beside the stack and source of the chosen one.
import { linkTo, remember } from "./address.js";
import { amountOf, data, detailsOf, functionAt, hasKinds, isFiltered, isPresent, plus, siteOf,
  totalsNamed } from "./data.js";
import { contentsView, leakersOf, leakersView, storyLabel, storyView } from "./details.js";
import { asTarget, button, emptyNote, make, onKeys, paged } from "./dom.js";
import { amountText, counted, estimateText, plain, signed } from "./figures.js";
import { Search, searchBox } from "./search.js";
import { callersLabel, matchLabel, placeLabel, stackView } from "./stack.js";

/** @import { State } from "./address.js" */
/** @import { Amount } from "./types.js" */
/** @typedef {"direct" | "indirect"} LeakKind */
/**
 * @typedef {{stack: number, kind: LeakKind, amount: Amount, held: Amount, cycle: boolean}} Leak
 */
/** @typedef {{title: string, numeric: boolean, key: (leak: Leak) => number | string}} Column */

/** @type {Column[]} */
const leakColumns = [
  { title: "Bytes", numeric: true, key: (leak) => leak.amount[0] },
  { title: "Blocks", numeric: true, key: (leak) => leak.amount[1] },
  { title: "Holds", numeric: true, key: (leak) => leak.held[0] },
  { title: "Kind", numeric: false, key: (leak) => leak.kind },
  { title: hasKinds ? "Line or type" : "Allocated in", numeric: false,
    key: (leak) => functionAt(siteOf(leak.stack)).name },
];

/** @param {Leak} leak */
const leakId = ({ kind, stack }) => `${kind}-${stack}`;

/**
 * The address of a stack's record.
 * @param {number} stack
 */
export function leakLink(stack) {
  const kind = isPresent(amountOf(stack, totalsNamed("direct"))) ? "direct" : "indirect";
  return linkTo("leaks", { leak: `${kind}-${stack}` });
}

function allLeaks() {
  /** @type {Leak[]} */
  const leaks = [];
  const [held, cycle] = [totalsNamed("held"), totalsNamed("cycle")];
  for (const kind of /** @type {LeakKind[]} */ (["direct", "indirect"])) {
    const totals = totalsNamed(kind);
    const direct = kind === "direct";
    data.stacks.forEach((_, stack) => {
      const amount = amountOf(stack, totals);
      if (isPresent(amount))
        leaks.push({ stack, kind, amount, held: amountOf(stack, direct ? held : 0),
          cycle: direct && isPresent(amountOf(stack, cycle)) });
    });
  }
  return leaks;
}

/**
 * The command for which a search keeps the leak, if any.
 * @param {Leak} leak
 * @param {Search} search
 */
const matchingCommand = ({ stack, kind }, search) =>
  leakersOf(stack, kind).find(({ command }) => search.inText(command))?.command;

/**
 * @param {Leak} leak
 * @param {Search} search
 */
function leakRow(leak, search) {
  const command = matchingCommand(leak, search);
  return make("tr", { tabindex: -1, "aria-selected": "false" },
    make("td", "figure", signed(leak.amount[0])),
    make("td", "figure", signed(leak.amount[1])),
    make("td", "figure", isPresent(leak.held) && signed(leak.held[0])),
    make("td", {}, make("span", `tag ${leak.kind}`, leak.kind)),
    make("td", "wide", placeLabel(siteOf(leak.stack), search),
      callersLabel(leak.stack), leak.kind === "direct" && storyLabel(leak.stack),
      matchLabel(leak.stack, search),
      command && make("span", "place callers", ...search.marked(command))));
}

/**
 * @param {Leak} leak
 * @param {Search} search
 */
function leakDetail({ stack, kind, amount, held, cycle }, search) {
  const root = data.holdings.findIndex((holding) => holding.stack === stack);
  const { blocks, estimatedLeaks } = detailsOf(stack);
  const story = kind === "direct" && storyView(stack);
  const leakers = leakersView(stack, kind, search);
  return make("div", {},
    make("h2", {}, `${kind === "direct" ? "Direct" : "Indirect"} leak of ${amountText(amount)}`),
    kind === "indirect" && make("p", "note", "Other leaked blocks point to these."),
    isPresent(held) && make("p", "note", `It holds another ${amountText(held)}.`),
    cycle && make("p", "note", "It is part of a lost cycle."),
    (cycle || isPresent(held)) && root >= 0
      && make("a", { href: linkTo("holders", { root }) }, "See it in Holders"),
    estimatedLeaks && make("p", "estimate",
      `These are a sample: the stack leaked ${estimateText(estimatedLeaks)}.`),
    story, leakers, (story || leakers) && !blocks && make("h3", {}, "Allocated from"),
    stackView(stack, search), contentsView(stack, kind === "direct"));
}

class LeakList {
  /**
   * @param {Leak[]} leaks
   * @param {State} state
   */
  constructor(leaks, state) {
    this.leaks = leaks;
    this.found = leaks;
    this.chosen = 0;
    this.column = leakColumns.find(({ title }) => title === state.sort) ?? leakColumns[0];
    this.descending = state.order ? state.order === "down" : this.column.numeric;
    this.search = new Search(state.search);
    const box = searchBox("Search functions and files", state, (search) => {
      this.search = search;
      this.refresh();
    }, { leak: "" });
    this.status = make("span", { class: "note", role: "status" });
    this.headers = leakColumns.map((column) =>
      make("th", column.numeric ? "figure" : {}, button(column.title, () => this.sortBy(column))));
    this.rows = make("tbody");
    this.more = make("button");
    this.detail = make("section", { class: "card detail", "aria-label": "The chosen leak" });
    this.element = make("div", "stacked", make("div", "toolbar", box, this.status),
      make("div", "split",
        make("div", "card flush", make("table", { class: "leaks", role: "grid" },
          make("thead", {}, make("tr", {}, ...this.headers)), this.rows), this.more),
        this.detail));

    this.rows.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("tr");
      if (row) this.moveTo(row.sectionRowIndex, false);
    });
    onKeys(this.rows, {
      ArrowDown: () => this.moveTo(this.chosen + 1),
      ArrowUp: () => this.moveTo(this.chosen - 1),
      Home: () => this.moveTo(0),
    });
    this.sort(state.leak);
  }

  /** @param {Column} column */
  sortBy(column) {
    this.descending = column === this.column ? !this.descending : column.numeric;
    this.column = column;
    remember({ sort: column.title, order: this.descending ? "down" : "up", leak: "" });
    this.sort();
  }

  /** @param {string} [wanted] The id of the leak to choose. */
  sort(wanted) {
    const { key } = this.column;
    const direction = this.descending ? -1 : 1;
    this.leaks.sort((a, b) => direction * (Number(key(a) > key(b)) - Number(key(a) < key(b)))
      || Number(b.kind === "direct") - Number(a.kind === "direct") || a.stack - b.stack);
    for (const header of this.headers) header.removeAttribute("aria-sort");
    this.headers[leakColumns.indexOf(this.column)]
      .setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    this.refresh(wanted);
  }

  /** @param {string} [wanted] */
  refresh(wanted) {
    this.found = this.leaks.filter((leak) =>
      this.search.inStack(leak.stack) || matchingCommand(leak, this.search));
    const sum = this.found.map((leak) => leak.amount).reduce(plus, [0, 0]);
    this.status.textContent = `${counted(this.found.length, "record", plain)}: ${amountText(sum)}`;
    const index = wanted ? Math.max(this.found.findIndex((one) => leakId(one) === wanted), 0) : 0;
    const more = paged(this.rows, this.found, (leak) => leakRow(leak, this.search), 100, index);
    this.more.replaceWith(more);
    this.more = more;
    this.choose(index);
    if (index) asTarget(this.rows.rows[index]);
  }

  /** @param {number} index */
  choose(index) {
    for (const [at, isChosen] of [[this.chosen, 0], [index, 1]]) {
      this.rows.rows[at]?.setAttribute("aria-selected", String(Boolean(isChosen)));
      this.rows.rows[at]?.setAttribute("tabindex", String(isChosen - 1));
    }
    this.chosen = index;
    const leak = this.found[index];
    this.detail.replaceChildren(
      leak ? leakDetail(leak, this.search) : emptyNote("No leak matches."));
    this.detail.scrollTop = 0;
  }

  /** @param {number} index */
  moveTo(index, gradual = true) {
    if (!this.found[index]) return;
    if (index >= this.rows.rows.length) this.more.click();
    this.choose(index);
    this.rows.rows[index].focus();
    remember({ leak: leakId(this.found[index]) }, gradual);
  }
}

/** @param {State} state */
export function leaksPanel(state) {
  const leaks = allLeaks();
  if (leaks.length) return new LeakList(leaks, state).element;
  if (data.problems.length) return emptyNote("No leaks were found, but the check was incomplete.");
  const none = data.isDifference ? "No leak changed" : "No leaks to show";
  return emptyNote(isFiltered ? `${none} in the chosen stacks.` : `${none}.`);
}
