// Lists of the largest lines and roots, each row with a bar.
import { isPresent, plus } from "./data.js";
import { asTarget, make, openable, paged } from "./dom.js";
import { amountText, counted, largest, meter, signed } from "./figures.js";
import { NO_SEARCH } from "./search.js";
import { callersLabel, matchLabel, placeLabel, stackView } from "./stack.js";

/** @import { Amount, Line, Share } from "./types.js" */
/** @import { Search } from "./search.js" */
/**
 * @typedef {object} Scale
 * @property {string} kind The bars' class.
 * @property {number} part 0 ranks by bytes, and 1 by blocks.
 * @property {number} full The value that fills a bar.
 */

/**
 * Sorts the entries, the largest first.
 * @param {{amount: Amount}[]} entries
 * @param {string} kind
 * @returns {Scale}
 */
export function rank(entries, kind, part = 0) {
  entries.sort((a, b) => Math.abs(b.amount[part]) - Math.abs(a.amount[part]));
  return { kind, part, full: largest(entries.slice(0, 1).map(({ amount }) => amount[part])) };
}

/**
 * @param {HTMLElement} label
 * @param {Amount} amount
 * @param {Scale} scale
 */
export const rankedCells = (label, amount, { kind, part, full }) => [label,
  make("span", { class: "figure", title: amountText(amount) },
    part ? counted(amount[1], "block") : `${signed(amount[0])} B`),
  meter(full, { [kind]: amount[part] })];

/**
 * A line's stacks, with the largest open.
 * @param {Line} line
 * @param {Scale} lineScale
 * @param {Search} search
 */
function sharesView({ amount, stacks }, lineScale, search) {
  const scale = rank(stacks, lineScale.kind, lineScale.part);
  const listed = stacks.map((share) => share.amount).reduce(plus, [0, 0]);
  const rest = plus(amount, [-listed[0], -listed[1]]);
  if (stacks.length === 1 && !isPresent(rest)) return stackView(stacks[0].stack, search);

  /** @param {Share} share */
  const shareView = (share) => openable(
    make("summary", "ranked", ...rankedCells(
      matchLabel(share.stack, search) ?? callersLabel(share.stack), share.amount, scale)),
    () => stackView(share.stack, search), share === stacks[0]);
  const list = make("div", "ranking");
  return make("div", "shares", list, paged(list, stacks, shareView, 10),
    isPresent(rest) && make("p", "note", `Smaller stacks have the other ${amountText(rest)}.`));
}

/**
 * Lines that open to their stacks.
 * @param {Line[]} lines
 * @param {object} settings
 * @param {string} settings.kind
 * @param {number} settings.pageSize
 * @param {string} [settings.open] The place of the line that starts open.
 * @param {(place: string) => void} settings.opened Gets "" when a line is closed.
 * @param {number} [settings.part]
 * @param {Search} [settings.search]
 */
export function lineList(lines, { kind, pageSize, open, opened, part = 0, search = NO_SEARCH }) {
  const scale = rank(lines, kind, part);
  const target = lines.findIndex(({ place }) => String(place) === open);
  /** @param {Line} line */
  const lineView = (line) => asTarget(openable(
    make("summary", "ranked", ...rankedCells(placeLabel(line.place, search), line.amount, scale)),
    () => sharesView(line, scale, search), line === lines[target],
    (isOpen) => opened(isOpen ? String(line.place) : "")), line === lines[target]);
  const list = make("div", "ranking");
  return make("div", {}, list, paged(list, lines, lineView, pageSize, target));
}
