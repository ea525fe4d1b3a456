// Searching. It looks only at text that the page shows: a folder's name would match every frame.
import { remember } from "./address.js";
import { data, fileName, functionAt, hookOf, nodeOf, tree, whereIs } from "./data.js";
import { make } from "./dom.js";

/** @import { State } from "./address.js" */

export class Search {
  constructor(typed = "") {
    this.text = typed.trim().toLowerCase();
    /** @type {Uint8Array | undefined} Whether each place matches. */
    this.places = undefined;
    /** @type {Uint8Array | undefined} Whether each node or one of its callers does. */
    this.nodes = undefined;
  }

  /** @param {string} text */
  inText(text) {
    return this.text !== "" && text.toLowerCase().includes(this.text);
  }

  /** @param {number} place */
  inPlace(place) {
    if (!this.text) return false;
    this.places ??= Uint8Array.from({ length: data.places.length / 2 }, (_, each) =>
      Number(this.inText(`${functionAt(each).name} ${fileName(whereIs(each))}`)));
    return this.places[place] === 1;
  }

  /**
   * An empty search lets every stack through.
   * @param {number} stack
   */
  inStack(stack) {
    if (!this.text) return true;
    if (!this.nodes) {
      const nodes = this.nodes = new Uint8Array(tree.size);
      for (let node = 1; node < tree.size; node++)
        nodes[node] = nodes[tree.parent[node]] || Number(this.inPlace(tree.place[node]));
    }
    return this.nodes[nodeOf(stack)] === 1 || this.inPlace(hookOf(stack));
  }

  /**
   * The text, with its first match marked.
   * @param {string} text
   */
  marked(text) {
    const start = this.text ? text.toLowerCase().indexOf(this.text) : -1;
    if (start < 0) return [text];
    const end = start + this.text.length;
    return [text.slice(0, start), make("span", "found", text.slice(start, end)), text.slice(end)];
  }
}

export const NO_SEARCH = new Search();

/**
 * @param {string} label
 * @param {State} state
 * @param {(search: Search) => void} changed
 * @param {State} resets What a new search clears in the address.
 */
export function searchBox(label, state, changed, resets = {}) {
  const element = make("input", { type: "search", placeholder: label, "aria-label": label });
  element.value = state.search ?? "";
  element.addEventListener("input", () => {
    remember({ ...resets, search: element.value.trim() }, true);
    changed(new Search(element.value));
  });
  return element;
}
