// Builds elements. Text only ever goes in as text nodes, so no name can become markup.

/** @typedef {Node | string | false | undefined} Child */

/**
 * @template {Element} T
 * @param {T} element
 * @param {Record<string, string | number>} attributes
 * @param {Child[]} children
 */
export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string | Record<string, string | number>} attributes All of them, or just the class.
 * @param {Child[]} children
 */
export function make(tag, attributes = {}, ...children) {
  const all = typeof attributes === "string" ? { class: attributes } : attributes;
  return fill(document.createElement(tag), all, children);
}

/**
 * @param {string} label
 * @param {() => void} action
 */
export function button(label, action) {
  const element = make("button", { type: "button" }, label);
  element.addEventListener("click", action);
  return element;
}

/**
 * @param {string} label
 * @param {string[]} choices
 * @param {string} chosen
 * @param {() => void} changed
 */
export function menu(label, choices, chosen, changed) {
  const options = choices.map((choice) => make("option", {}, choice));
  const element = make("select", { "aria-label": label }, ...options);
  element.value = chosen;
  element.addEventListener("change", changed);
  return element;
}

/**
 * A row that opens, with contents that are made only then.
 * @param {HTMLElement} summary
 * @param {() => HTMLElement} contents
 * @param {boolean} open
 * @param {(open: boolean) => void} [toggled] Called when the reader opens or closes it.
 */
export function openable(summary, contents, open = false, toggled = undefined) {
  const element = make("details", open ? { open: "" } : {}, summary, open && contents());
  summary.addEventListener("click", () => {
    if (element.children.length === 1) element.append(contents());
    toggled?.(!element.open);
  });
  return element;
}

/**
 * Marks what the address names. The page scrolls to it.
 * @template {HTMLElement} T
 * @param {T} element
 */
export function asTarget(element, isTarget = true) {
  element.classList.toggle("target", isTarget);
  return element;
}

/**
 * @param {string} title
 * @param {Child[]} children
 */
export const card = (title, ...children) =>
  make("section", "card", make("h2", {}, title), ...children);

/**
 * A list of names and values, without the empty values.
 * @param {Record<string, string>} facts
 */
export const factList = (facts) =>
  make("dl", "facts", ...Object.entries(facts).filter(([, value]) => value)
    .flatMap(([name, value]) => [make("dt", {}, name), make("dd", {}, value)]));

/** @param {Child[]} children */
export const emptyNote = (...children) => make("p", "empty", ...children);

/**
 * Calls the action for a key that is pressed alone.
 * @param {HTMLElement | SVGElement} element
 * @param {Record<string, () => void>} actions
 */
export function onKeys(element, actions) {
  element.addEventListener("keydown", (event) => {
    if (!(event instanceof KeyboardEvent) || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!Object.hasOwn(actions, event.key)) return;
    event.preventDefault();
    actions[event.key]();
  });
}

/**
 * Fills a list a page at a time, which keeps a very long one quick. Returns the button for more,
 * which the caller places after the list.
 * @template T
 * @param {HTMLElement} list
 * @param {T[]} items
 * @param {(item: T) => HTMLElement} render
 * @param {number} needed The index of an item that must be on the first page.
 */
export function paged(list, items, render, pageSize = 100, needed = 0) {
  list.replaceChildren();
  const more = button("", () => {
    const shown = list.children.length;
    for (const item of items.slice(shown, Math.max(shown + pageSize, needed + 1)))
      list.append(render(item));
    const left = items.length - list.children.length;
    more.textContent = `Show more (${left.toLocaleString("en")} left)`;
    more.hidden = !left;
  });
  more.className = "more";
  more.click();
  return more;
}
