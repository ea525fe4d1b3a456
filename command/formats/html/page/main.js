// The frame of the page: its header, tabs and theme. A panel is built when it is first shown.
import { data } from "./data.js";
import { button, make, onKeys } from "./dom.js";
import { flamePanel } from "./flame.js";
import { holdersPanel } from "./holders.js";
import { leaksPanel } from "./leaks.js";
import { regionsPanel } from "./regions.js";
import { fileName } from "./stack.js";
import { summaryPanel, verdict } from "./summary.js";
import { timelinePanel } from "./timeline.js";

/** `views` are the values of --view that make the page open there. */
const panels = [
  { id: "summary", title: "Summary", build: summaryPanel, views: [] },
  { id: "leaks", title: "Leaks", build: leaksPanel, views: [] },
  { id: "flame", title: "Flame graph", build: flamePanel, views: ["sites", "lines", "tree"] },
  { id: "timeline", title: "Timeline", build: timelinePanel, views: ["timeline"] },
  { id: "holders", title: "Holders", build: holdersPanel, views: ["holders"] },
  { id: "regions", title: "Regions", build: regionsPanel, views: ["regions"] },
].map((panel) => ({
  ...panel,
  tab: make("a", { role: "tab", id: `${panel.id}-tab`, href: `#${panel.id}` }, panel.title),
  element: make("div", { role: "tabpanel", "aria-labelledby": `${panel.id}-tab` }),
}));

function currentPanel() {
  return panels.find(({ id }) => location.hash === `#${id}`)
    ?? panels.find(({ views }) => views.some((view) => view === data.view)) ?? panels[0];
}

function showCurrentPanel() {
  const current = currentPanel();
  for (const panel of panels) {
    panel.element.hidden = panel !== current;
    panel.tab.tabIndex = panel === current ? 0 : -1;
    panel.tab.setAttribute("aria-selected", String(panel === current));
  }
  if (!current.element.firstChild) current.element.append(current.build());
}

/** @param {number} index */
function goToPanel(index) {
  const { id, tab } = panels[(index + panels.length) % panels.length];
  location.hash = id;
  tab.focus();
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.dispatchEvent(new Event("themechange"));
}

function pageHeader() {
  const name = fileName(data.program) || "report";
  const { kind, text } = verdict();
  document.title = `${name} – leakscan`;
  const tabs = make("nav", { role: "tablist" }, ...panels.map(({ tab }) => tab));
  onKeys(tabs, {
    ArrowLeft: () => goToPanel(panels.indexOf(currentPanel()) - 1),
    ArrowRight: () => goToPanel(panels.indexOf(currentPanel()) + 1),
  });
  return make("header", {},
    make("div", "masthead", make("span", "brand", "leakscan"), make("h1", {}, name),
      data.isDifference && make("span", "tag", "new minus old"),
      make("span", `tag verdict ${kind}`, text),
      button("Light / dark", () => setTheme(document.documentElement.dataset.theme !== "dark"))),
    tabs);
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const typing = event.target instanceof HTMLInputElement && event.target.type === "search";
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const search = currentPanel().element.querySelector("input[type=search]");
  if (event.key === "/" && search instanceof HTMLInputElement) {
    event.preventDefault();
    search.focus();
  } else if (panels[Number(event.key) - 1]) {
    goToPanel(Number(event.key) - 1);
  }
}

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
prefersDark.addEventListener("change", () => setTheme(prefersDark.matches));
setTheme(prefersDark.matches);
document.body.append(pageHeader(), make("main", {}, ...panels.map(({ element }) => element)));
document.addEventListener("keydown", onShortcut);
window.addEventListener("hashchange", showCurrentPanel);
showCurrentPanel();
