// The frame of the page: its header, tabs and theme. A panel is built from the address.
import { currentLink, linkTo, readAddress, settleAddress } from "./address.js";
import { data, fileName } from "./data.js";
import { button, make, onKeys } from "./dom.js";
import { flamePanel } from "./flame.js";
import { holdersPanel } from "./holders.js";
import { leaksPanel } from "./leaks.js";
import { linesPanel } from "./lines.js";
import { regionsPanel } from "./regions.js";
import { residentPanel } from "./resident.js";
import { caveats, summaryPanel, verdict } from "./summary.js";
import { timelinePanel } from "./timeline.js";

/** `views` are the values of --view that make the page open there. */
const panels = [
  { id: "summary", title: "Summary", build: summaryPanel, views: [] },
  { id: "leaks", title: "Leaks", build: leaksPanel, views: [] },
  { id: "flame", title: "Flame graph", build: flamePanel, views: ["sites", "tree"] },
  { id: "timeline", title: "Timeline", build: timelinePanel, views: ["timeline"] },
  { id: "holders", title: "Holders", build: holdersPanel, views: ["holders"] },
  { id: "regions", title: "Regions", build: regionsPanel, views: ["regions"] },
  { id: "lines", title: "Lines", build: linesPanel, views: ["lines"] },
  { id: "resident", title: "Resident", build: residentPanel, views: ["resident"] },
].map((panel) => ({
  ...panel,
  /** Its link is to the state in which the panel was left. */
  tab: make("a", { role: "tab", id: `${panel.id}-tab`, href: linkTo(panel.id) }, panel.title),
  element: make("div", { role: "tabpanel", "aria-labelledby": `${panel.id}-tab` }),
}));

const firstPanel = panels.find(({ views }) => views.some((view) => view === data.view))
  ?? panels[0];
let currentPanel = firstPanel;

const noteState = () => currentPanel.tab.setAttribute("href", currentLink());

function showAddress() {
  const { panel: id, state } = readAddress(panels.map((panel) => panel.id), firstPanel.id);
  currentPanel = panels.find((panel) => panel.id === id) ?? firstPanel;
  for (const panel of panels) {
    panel.element.hidden = panel !== currentPanel;
    panel.tab.tabIndex = panel === currentPanel ? 0 : -1;
    panel.tab.setAttribute("aria-selected", String(panel === currentPanel));
  }
  const { element, tab, build } = currentPanel;
  const built = !element.firstChild || tab.getAttribute("href") !== currentLink();
  if (built) element.replaceChildren(...caveats(), build(state));
  noteState();
  scrollTo(0, 0);
  if (built) element.querySelector(".target")?.scrollIntoView({ block: "nearest" });
  if (history.state?.scroll) scrollTo(0, history.state.scroll);
}

/** @param {string} link */
function follow(link) {
  if (link === currentLink()) return;
  settleAddress();
  history.pushState(null, "", link);
  showAddress();
}

/**
 * Left to the browser, a link would scroll on its own, and lose where the reader was.
 * @param {MouseEvent} event
 */
function onLinkClick(event) {
  const link = event.target instanceof Element && event.target.closest("a")?.getAttribute("href");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  follow(link);
}

/** @param {number} index */
function goToPanel(index) {
  const { tab } = panels[(index + panels.length) % panels.length];
  tab.click();
  tab.focus({ preventScroll: true });
}

/** @param {boolean} dark */
function setTheme(dark) {
  document.documentElement.dataset.theme = dark ? "dark" : "light";
  document.dispatchEvent(new Event("themechange"));
}

function pageHeader() {
  const name = fileName(data.program || data.command.split(" ")[0]) || "report";
  const { kind, text } = verdict();
  const [before = "old", after = "new"] = data.compared;
  document.title = `${name} – leakscan`;
  const tabs = make("nav", { role: "tablist" }, ...panels.map(({ tab }) => tab));
  onKeys(tabs, {
    ArrowLeft: () => goToPanel(panels.indexOf(currentPanel) - 1),
    ArrowRight: () => goToPanel(panels.indexOf(currentPanel) + 1),
  });
  return make("header", {},
    make("div", "masthead", make("span", "brand", "leakscan"), make("h1", {}, name),
      data.isDifference && make("span", "compared", `${after} minus ${before}`),
      make("span", `tag verdict ${kind}`, text),
      button("Light / dark", () => setTheme(document.documentElement.dataset.theme !== "dark"))),
    tabs);
}

/** @param {KeyboardEvent} event */
function onShortcut(event) {
  const typing = event.target instanceof HTMLInputElement && event.target.type === "search";
  if (typing || event.ctrlKey || event.metaKey || event.altKey) return;
  const search = currentPanel.element.querySelector("input[type=search]");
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
document.addEventListener("click", onLinkClick);
document.addEventListener("statechange", noteState);
history.scrollRestoration = "manual";
window.addEventListener("popstate", showAddress);
showAddress();
