// Where the process's memory is: the tables of the regions view, with bars.
import { data } from "./data.js";
import { card, emptyNote, make, paged } from "./dom.js";
import { largest, meter, signed } from "./figures.js";

/** @import { RegionTable } from "./types.js" */

/** @param {RegionTable} table */
function regionCard({ title, bar, headings, cells }) {
  const width = headings.length;
  const rows = Array.from({ length: cells.length / width },
    (_, row) => cells.slice(row * width, (row + 1) * width));
  const barColumn = headings.indexOf(bar);
  const full = largest(rows.map((row) => Number(row[barColumn])));

  /** @param {string[]} row */
  const rowView = (row) => make("tr", {},
    make("th", { scope: "row" }, row[width - 1]),
    ...row.slice(0, -1).map((cell) =>
      make("td", "figure", /^[-+]?\d+$/.test(cell) ? signed(Number(cell)) : cell)),
    bar && make("td", "bar", meter(full, { live: Number(row[barColumn]) })));

  const names = headings.map((heading) =>
    heading[0] + heading.slice(1).toLowerCase().replace("-", " "));
  const body = make("tbody");
  return card(title, make("div", "scrolls", make("table", "regions",
    make("thead", {}, make("tr", {}, make("th", {}, names[width - 1]),
      ...names.slice(0, -1).map((name) => make("th", "figure", name)), bar && make("td"))),
    body)), paged(body, rows, rowView, 40));
}

export function regionsPanel() {
  if (!data.regions.length) return emptyNote("No regions to show.");
  return make("div", "stacked",
    make("div", "columns", ...data.regions.filter((table) => table.bar).map(regionCard)),
    ...data.regions.filter((table) => !table.bar).map(regionCard));
}
