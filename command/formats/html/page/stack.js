// Places and stacks as elements.
import { bareName, data, detailsOf, fileName, functionAt, hookOf, lineAt, placesOf, siteOf,
  whereIs } from "./data.js";
import { make, openable } from "./dom.js";
import { estimateText } from "./figures.js";
import { NO_SEARCH } from "./search.js";

/** @import { Excerpt, Frames } from "./types.js" */
/** @import { Search } from "./search.js" */

const SHORTEST_FOLD = 3;

const excerpts = new Map(data.excerpts.map((excerpt) => [excerpt.place, excerpt]));

/**
 * The function, then its file and line. The full path is in the tooltip.
 * @param {number} place
 */
export function placeLabel(place, search = NO_SEARCH) {
  const { name } = functionAt(place);
  const where = whereIs(place);
  return make("span", { class: "place", title: `${name} ${where}` },
    make("span", "function", ...search.marked(name)), " ",
    make("span", "where", ...search.marked(fileName(where))));
}

/**
 * The library function that the charged line called, and that line's nearest callers up to main:
 * they tell its stacks apart.
 * @param {number} stack
 */
export function callersLabel(stack) {
  const { blocks } = detailsOf(stack);
  if (blocks) return make("span", { class: "place callers", title: blocks }, `blocks ${blocks}`);
  const places = placesOf(stack);
  const site = places.indexOf(siteOf(stack));
  const callee = site > 0 ? functionAt(places[site - 1]) : undefined;
  const names = places.slice(site).map(functionAt)
    .filter((each, index) => !index || !each.inCxxLibrary).slice(0, 5).map(({ name }) => name);
  const callers = names.slice(1, names.indexOf("main") + 1 || names.length);
  return make("span", "place callers", [
    ...callee ? [`through ${bareName(callee.name).split(" ").at(-1)}`] : [],
    ...callers.map((name) => `‹ ${bareName(name)}`)].join(" "));
}

/**
 * The frame for which a search kept the stack, unless that is the charged line itself.
 * @param {number} stack
 * @param {Search} search
 */
export function matchLabel(stack, search) {
  if (!search.text || search.inPlace(siteOf(stack))) return undefined;
  const place = [hookOf(stack), ...placesOf(stack)].find((each) => search.inPlace(each));
  return place === undefined ? undefined : make("span", "place match", placeLabel(place, search));
}

/** @param {Excerpt} excerpt */
function sourceView({ place, first, lines }) {
  return make("pre", "source", ...lines.map((text, index) =>
    make(first + index === lineAt(place) ? "mark" : "span", {},
      make("span", "line-number", String(first + index)), text, "\n")));
}

/**
 * The places whose source starts open: the first of the program's own, or of any if it has none.
 * @param {number[]} places
 * @param {number} count
 */
function firstSources(places, count) {
  const own = places.filter((place) => functionAt(place).isOwn);
  return (own.length ? own : places).filter((place) => excerpts.has(place)).slice(0, count);
}

/**
 * The first of the program's own, or else the first.
 * @param {number[]} places
 */
export const ownPlace = (places) => places.find((place) => functionAt(place).isOwn) ?? places[0];

/**
 * Neighbours that are all the program's own or all the system's, as their positions.
 * @param {number[]} places
 */
function runsOf(places) {
  /** @type {{isOwn: boolean, positions: number[]}[]} */
  const runs = [];
  places.forEach((place, position) => {
    const { isOwn } = functionAt(place);
    if (runs.at(-1)?.isOwn !== isOwn) runs.push({ isOwn, positions: [] });
    runs[runs.length - 1].positions.push(position);
  });
  return runs;
}

/**
 * Every frame. Those with source open to show it. Where the program has frames of its own, a run
 * of the system's is folded.
 * @param {Frames} frames
 * @param {{search?: Search, sources?: number}} settings `sources` is how many start open.
 */
export function framesView({ hook, places }, { search = NO_SEARCH, sources = 2 }) {
  const site = places.findIndex((place) => functionAt(place).isOwn);
  const opened = firstSources(places, sources);
  const runs = runsOf(places);
  const hasOwn = runs.some(({ isOwn }) => isOwn);

  /** @param {number} position */
  function frameView(position) {
    const place = places[position];
    const excerpt = excerpts.get(place);
    const label = placeLabel(place, search);
    const plainKind = hasOwn && !functionAt(place).isOwn ? "library" : "";
    const kind = position === site ? "site" : plainKind;
    const open = opened.includes(place) && position === places.indexOf(place);
    return make("li", { class: kind, value: position + Number(hook >= 0) },
      excerpt ? openable(make("summary", {}, label), () => sourceView(excerpt), open) : label);
  }

  /** @param {number[]} positions */
  function foldView(positions) {
    const inCxx = positions.every((position) => functionAt(places[position]).inCxxLibrary);
    const title = `${positions.length} frames of ${inCxx ? "the C++ library" : "the system"}`;
    return make("li", "folded", openable(make("summary", {}, title),
      () => make("ol", "frames", ...positions.map(frameView)),
      positions.some((position) => search.inPlace(places[position]))));
  }

  return make("ol", "frames",
    hook >= 0 && make("li", { class: "library", value: 0 }, placeLabel(hook, search)),
    ...runs.flatMap(({ isOwn, positions }) =>
      hasOwn && !isOwn && positions.length >= SHORTEST_FOLD
        ? foldView(positions) : positions.map(frameView)));
}

/**
 * A stack's frames, or what its blocks are if they have none.
 * @param {number} stack
 * @returns {HTMLElement}
 */
export function stackView(stack, search = NO_SEARCH) {
  const { blocks, resembles, estimatedLive } = detailsOf(stack);
  if (!blocks)
    return make("div", {}, framesView({ hook: hookOf(stack), places: placesOf(stack) }, { search }),
      estimatedLive && make("p", "note",
        `With the blocks that were not sampled, it has ${estimateText(estimatedLive)} live.`));
  return make("div", "kind", make("p", {}, "Blocks ", ...search.marked(blocks), "."),
    make("p", "note", "They have no stack, and their sizes are usable sizes."),
    resembles !== undefined
      && make("div", {}, make("h3", {}, "Like the sampled leak from"), stackView(resembles)));
}
