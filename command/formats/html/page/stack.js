// Places and stacks as elements.
import { data, functionAt, lineAt, placesOf, siteOf, whereIs } from "./data.js";
import { make } from "./dom.js";
import { amountText, largest, meter, signed } from "./figures.js";

/** @import { Amount, Excerpt } from "./data.js" */

const excerpts = new Map(data.excerpts.map((excerpt) => [excerpt.place, excerpt]));

/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * The function, then its file and line. The full path is in the tooltip.
 * @param {number} place
 */
export function placeLabel(place) {
  const { name } = functionAt(place);
  const where = whereIs(place);
  return make("span", { class: "place", title: `${name} ${where}` },
    make("span", "function", name), " ", make("span", "where", fileName(where)));
}

/**
 * The nearest callers of the line that allocated, up to main: they tell its stacks apart.
 * @param {number} stack
 */
export function callersLabel(stack) {
  const places = placesOf(stack);
  const site = places.indexOf(siteOf(stack));
  const names = places.slice(site).map(functionAt)
    .filter((each, index) => !index || !each.inCxxLibrary).slice(0, 5).map(({ name }) => name);
  const callers = names.slice(1, names.indexOf("main") + 1 || names.length);
  return make("span", "place callers", callers.map((name) => `‹ ${name}`).join(" "));
}

/** @param {Excerpt} excerpt */
function sourceView({ place, first, lines }) {
  return make("pre", "source", ...lines.map((text, index) =>
    make(first + index === lineAt(place) ? "mark" : "span", {},
      make("span", "line-number", String(first + index)), text, "\n")));
}

/**
 * Every frame. Those with source open to show it, and the first two of them start open.
 * @param {number} stack
 */
export function stackView(stack) {
  const hook = data.stacks[stack][1];
  const list = make("ol", { class: "frames", start: 0 });
  let opened = 0;
  if (hook >= 0) list.append(make("li", "hook", placeLabel(hook)));
  for (const place of placesOf(stack)) {
    const excerpt = excerpts.get(place);
    list.append(make("li", {}, excerpt
      ? make("details", opened++ < 2 ? { open: "" } : {},
        make("summary", {}, placeLabel(place)), sourceView(excerpt))
      : placeLabel(place)));
  }
  return list;
}

/**
 * The largest few entries, each with a bar.
 * @template T
 * @param {[T, Amount][]} entries
 * @param {(key: T) => HTMLElement} label
 * @param {string} kind The bars' class.
 */
export function ranking(entries, label, kind, count = 6) {
  const top = entries.sort((a, b) => Math.abs(b[1][0]) - Math.abs(a[1][0])).slice(0, count);
  const full = largest(top.map(([, amount]) => amount[0]));
  return make("ol", "ranking", ...top.map(([key, amount]) =>
    make("li", {}, label(key),
      make("span", { class: "figure", title: amountText(amount) }, `${signed(amount[0])} B`),
      meter(full, { [kind]: amount[0] }))));
}
