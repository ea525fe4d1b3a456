// What only some records have: a story, the commands that leaked, and the contents of blocks.
import { detailsOf, isPresent } from "./data.js";
import { make, openable } from "./dom.js";
import { amountText, counted, plain } from "./figures.js";
import { framesView, ownPlace, placeLabel } from "./stack.js";

/** @import { StoryEvent } from "./types.js" */
/** @import { Search } from "./search.js" */

/**
 * The first event is the likeliest place of the fault, so it starts open.
 * @param {StoryEvent} event
 * @param {number} index
 */
function eventView({ kind, title, remark, frames, holder }, index) {
  const sentence = title[0].toUpperCase() + title.slice(1);
  if (!frames.places.length)
    return make("div", "event", make("p", {}, sentence), remark && make("p", "note", remark));
  const place = ownPlace(frames.places);
  // One function changes a count for all its callers, so the caller is the news.
  const caller = kind.startsWith("count")
    ? frames.places[frames.places.indexOf(place) + 1] : undefined;
  return make("div", "event", openable(
    make("summary", {}, `${sentence} in `, placeLabel(place),
      ...caller === undefined ? [] : [" ‹ ", placeLabel(caller)]),
    () => make("div", {}, framesView(frames, { sources: caller === undefined ? 1 : 2 }),
      remark && make("p", "note", remark),
      holder.places.length > 0 && make("div", {}, make("p", {}, "That block was allocated from:"),
        framesView(holder, { sources: 1 }))),
    index === 0));
}

/** @param {number} stack */
export function storyView(stack) {
  const { events, pairedChanges = 0 } = detailsOf(stack);
  if (!events) return undefined;
  return make("section", "story", make("h3", {}, "What happened to one of these blocks"),
    ...events.map(eventView),
    pairedChanges > 0 && make("p", "note",
      `${plain(pairedChanges)} other changes of the count pair up, and are not shown.`));
}

/**
 * The story in a few words, for a list.
 * @param {number} stack
 */
export function storyLabel(stack) {
  const [event] = detailsOf(stack).events ?? [];
  if (!event?.frames.places.length) return event && make("span", "place callers", event.kind);
  return make("span", "place lost", `${event.kind} in `, placeLabel(ownPlace(event.frames.places)));
}

/**
 * @param {number} stack
 * @param {"direct" | "indirect"} kind
 */
export const leakersOf = (stack, kind) =>
  (detailsOf(stack).leakers ?? []).filter((leaker) => isPresent(leaker[kind]));

/**
 * @param {number} stack
 * @param {"direct" | "indirect"} kind
 * @param {Search} search
 */
export function leakersView(stack, kind, search) {
  const leakers = leakersOf(stack, kind)
    .sort((a, b) => Number(!a.command) - Number(!b.command) || b[kind][0] - a[kind][0]);
  if (!leakers.length) return undefined;
  return make("section", {}, make("h3", {}, "Leaked by"),
    make("ul", "leakers", ...leakers.map((leaker) => make("li", {},
      leaker.command ? make("code", {}, ...search.marked(leaker.command)) : "other commands", " ",
      make("span", "note",
        `${amountText(leaker[kind])}, in ${counted(leaker.processes, "run", plain)}`)))));
}

/**
 * @param {number} stack
 * @param {boolean} direct
 */
export function contentsView(stack, direct) {
  const objects = (detailsOf(stack).objects ?? []).filter(({ isDirect }) => isDirect === direct);
  if (!objects.length) return undefined;
  return make("section", {}, make("h3", {}, "How the first blocks begin"),
    make("pre", "source contents", objects.map(({ contents }) => contents).join("\n")));
}
