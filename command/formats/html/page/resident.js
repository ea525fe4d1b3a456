// All that the kernel counts as resident, by kind and by cause.
import { linkTo, remember } from "./address.js";
import { data, isFiltered, siteOf } from "./data.js";
import { asTarget, card, emptyNote, factList, make, openable, paged } from "./dom.js";
import { counted, largest, meter, signed } from "./figures.js";
import { placeLabel, stackView } from "./stack.js";

/** @import { State } from "./address.js" */
/** @import { Residency, ResidentRow } from "./types.js" */

/** @type {Record<string, string>} */
const RESIDENT_KINDS = {
  "heap-live": "reachable blocks",
  "heap-leaked": "lost blocks",
  "heap-free": "kept by the allocator",
  "heap-overhead": "headers and padding",
  "stacks": "thread stacks",
  "mappings": "mapped by the program",
  "files": "code, data and other files",
  "leakscan": "leakscan's own records",
  "other": "the rest",
};

/**
 * @param {HTMLElement} label
 * @param {string} kind
 * @param {number} bytes
 * @param {number} full
 */
const residentCells = (label, kind, bytes, full) => [label,
  make("span", "figure", `${signed(bytes)} B`),
  meter(full, { [kind === "heap-leaked" ? "leaked" : "live"]: bytes })];

/** @param {Residency} residency */
function totalsCard({ bytes, shared, swapped, proportional, trimmable, isEstimate, isTree }) {
  return card(isFiltered ? "In the chosen stacks" : "In all", factList({
    "Resident": counted(bytes, "byte"),
    "Of that, shared": counted(shared, "byte"),
    "With shared pages divided":
      isTree || proportional === bytes ? "" : counted(proportional, "byte"),
    "In swap": counted(swapped, "byte"),
    "malloc_trim frees about": trimmable ? counted(trimmable, "byte") : "",
  }), isTree && make("p", "note", "A shared page is divided among the processes that have it."),
  isEstimate && make("p", "note",
    "The kernel would not say which pages are resident, so the split is an estimate."));
}

/**
 * @param {ResidentRow[]} rows
 * @param {string} [chosen]
 */
function kindsCard(rows, chosen) {
  const kinds = [...new Set(rows.map(({ kind }) => kind))].map((kind) => ({ kind,
    bytes: rows.reduce((sum, row) => sum + (row.kind === kind ? row.bytes : 0), 0) }))
    .sort((a, b) => Math.abs(b.bytes) - Math.abs(a.bytes));
  const full = largest(kinds.map(({ bytes }) => bytes));
  return card("By kind", make("div", "ranking", ...kinds.map(({ kind, bytes }) =>
    make("a", { "class": "ranked", "href": linkTo("resident", { kind }),
      "aria-current": String(kind === chosen) },
    ...residentCells(make("span", "place", kind, " ", make("span", "where", RESIDENT_KINDS[kind])),
      kind, bytes, full)))));
}

/** @param {ResidentRow} row */
function causeLabel({ kind, cause, stack, shared, swapped }) {
  return make("span", "place cause", make("span", "tag", kind), " ", cause,
    stack >= 0 && placeLabel(siteOf(stack)),
    shared !== 0 && make("span", "where", ` ${signed(shared)} B shared`),
    swapped !== 0 && make("span", "where", ` ${signed(swapped)} B in swap`));
}

/**
 * @param {ResidentRow[]} all
 * @param {State} state
 */
function causesCard(all, { kind, row: open }) {
  /** @param {ResidentRow} row */
  const weightOf = (row) => Math.abs(row.bytes + row.swapped);
  const rows = all.filter((row) => !kind || row.kind === kind)
    .sort((a, b) => weightOf(b) - weightOf(a));
  const full = largest(rows.map(({ bytes }) => bytes));
  const target = all[Number(open ?? NaN)];
  /** @param {ResidentRow} row */
  function rowView(row) {
    const cells = residentCells(causeLabel(row), row.kind, row.bytes, full);
    if (row.stack < 0) return make("div", "ranked plain", ...cells);
    return asTarget(openable(make("summary", "ranked", ...cells), () => stackView(row.stack),
      row === target, (isOpen) => remember({ row: isOpen ? String(all.indexOf(row)) : "" })),
    row === target);
  }
  const list = make("div", "ranking");
  return asTarget(card(kind ? `${kind}, by cause` : "By cause",
    kind && make("a", { href: linkTo("resident") }, "All kinds"),
    list, paged(list, rows, rowView, 25, rows.indexOf(target))), Boolean(kind) && !target);
}

/** @param {State} state */
export function residentPanel(state) {
  const { resident } = data;
  if (!resident)
    return emptyNote("This snapshot has no resident figures. ",
      make("a", { href: linkTo("regions") }, "Regions"), " has what is known.");
  if (!resident.rows.length)
    return emptyNote(data.isDifference ? "No resident memory changed." : "No rows to show.");
  return make("div", "columns moment",
    make("div", "stacked", totalsCard(resident), kindsCard(resident.rows, state.kind)),
    causesCard(resident.rows, state));
}
