// Every line that allocated, by any metric. Each opens to its stacks.
import { remember } from "./address.js";
import { linesOf, metricNamed, metrics, plus } from "./data.js";
import { emptyNote, make, menu } from "./dom.js";
import { amountText, counted, plain } from "./figures.js";
import { lineList } from "./ranking.js";
import { Search, searchBox } from "./search.js";

/** @import { State } from "./address.js" */

/** @param {State} state */
export function linesPanel(state) {
  let search = new Search(state.search);
  const choice = menu("Metric", metrics.map(({ name }) => name), metricNamed(state.metric).name,
    () => {
      remember({ metric: choice.value, line: "" });
      refresh();
    });
  const box = searchBox("Search functions and files", state, (changed) => {
    search = changed;
    refresh();
  }, { line: "" });
  const status = make("span", { class: "note", role: "status" });
  const list = make("div", "card");

  /** @param {string} [open] */
  function refresh(open) {
    const metric = metricNamed(choice.value);
    const lines = linesOf(metric.totals, (stack) => search.inStack(stack));
    const sum = lines.map(({ amount }) => amount).reduce(plus, [0, 0]);
    status.textContent = `${counted(lines.length, "line", plain)}: ${amountText(sum)}`;
    const none = search.text ? "No line matches." : "No line has any of this metric.";
    list.replaceChildren(lines.length ? lineList(lines, {
      kind: metric.name.startsWith("leaked") ? "leaked" : "live", part: Number(metric.countsBlocks),
      pageSize: 50, search, open, opened: (line) => remember({ line }),
    }) : emptyNote(none));
  }

  refresh(state.line);
  return make("div", "stacked", make("div", "toolbar", choice, box, status), list);
}
