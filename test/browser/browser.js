// Opens the pages of test/support/html_pages.py in Chromium and in Firefox. $BROWSERS chooses one,
// and $CHROMIUM and $FIREFOX name their programs.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium, firefox } from "playwright-core";

const onPath = (name) =>
  execFileSync("sh", ["-c", `command -v ${name}`], { encoding: "utf8" }).trim();

// Neither may look up a host, so their own services stay off the network.
const launchers = {
  chromium: () => chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync", "--no-proxy-server",
      "--host-resolver-rules=MAP * ~NOTFOUND"],
  }),
  // This channel drives an ordinary Firefox, by WebDriver BiDi.
  firefox: () => firefox.launch({
    channel: "moz-firefox",
    executablePath: process.env.FIREFOX ?? onPath("firefox-esr"),
    firefoxUserPrefs: { "network.dns.disabled": true, "network.proxy.type": 0,
      "fission.autostart": false, "dom.ipc.keepProcessesAlive.web": 1,
      // Playwright cannot set this for a page.
      "layout.css.prefers-color-scheme.content-override": 0 },
  }),
};

const chosen = process.env.BROWSERS?.split(",") ?? Object.keys(launchers);
const folder = mkdtempSync(join(tmpdir(), "leakscan-pages-"));
const sessions = {};

/** All tests share one tab, since a new one costs more than most tests do. */
async function startSession(name) {
  const browser = await launchers[name]();
  const page = await browser.newPage({ colorScheme: "dark" });
  page.setDefaultTimeout(15000);
  const surprises = [];
  const ours = pathToFileURL(folder).href;
  page.on("pageerror", (error) => surprises.push(error.stack));
  page.on("console", (message) => surprises.push(message.text()));
  page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
  page.on("request", (request) => request.url().startsWith(ours) || surprises.push(request.url()));
  return { browser, page, surprises };
}

before(async () => {
  const script = fileURLToPath(new URL("../support/html_pages.py", import.meta.url));
  execFileSync("python3", [script, folder]);
  for (const name of chosen) sessions[name] = await startSession(name);
});

after(async () => {
  for (const { browser } of Object.values(sessions)) await browser.close();
  rmSync(folder, { recursive: true });
});

let visits = 0;

/** Loads an address afresh, even if it differs from the present one only after the "#". */
export function visit(page, address) {
  const url = new URL(address);
  url.search = `visit=${++visits}`;
  return page.goto(url.href);
}

async function testIn({ page, surprises }, address, steps, width) {
  const [name, panel = ""] = address.split("#");
  await page.setViewportSize({ width, height: 720 });
  await page.mouse.move(0, 0);
  surprises.length = 0;
  await visit(page, `${pathToFileURL(join(folder, `${name}.html`))}#${panel}`);
  await steps(page);
  assert.deepEqual(surprises, []);
}

/** A test of one page, such as "server#leaks". Any error, dialog or request also fails it. */
export function pageTest(title, address, steps, width = 1280) {
  for (const name of chosen)
    test(`${name}: ${title}`, () => testIn(sessions[name], address, steps, width));
}

/** The panel that is showing. */
export const panelOf = (page) => page.getByRole("tabpanel");

export async function openTab(page, name) {
  await page.getByRole("tab", { name }).click();
  await page.getByRole("tabpanel", { name }).waitFor();
}

/** Waits until something that is showing has the text. */
export const sees = (page, text, selector = "*") =>
  panelOf(page).locator(selector).filter({ hasText: text, visible: true }).first().waitFor();

export const leakBytes = (page) => page.locator(".leaks tbody td:first-child").allTextContents();
export const readout = (page) => page.locator(".readout").textContent();
export const verdict = (page) => page.locator(".verdict").textContent();

/** A point of the flame graph: a share of its width, and a row. */
export async function flamePoint(page, share, row) {
  const { x, y, width } = await page.locator("canvas").boundingBox();
  return [Math.round(x + share * width), Math.round(y + 22 * row + 10)];
}

/** A point of the timeline's chart, by its share of the width. */
export async function plotPoint(page, share) {
  const { x, y, width } = await panelOf(page).locator(".plot").boundingBox();
  return [Math.round(x + share * width), Math.round(y + 50)];
}

export async function press(page, ...keys) {
  for (const key of keys) await page.keyboard.press(key);
}
