// Opens the pages of test/support/html_pages.py in Chromium: the one on PATH, or that named by $CHROMIUM.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { fileURLToPath, pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

const folder = mkdtempSync(join(tmpdir(), "leakscan-pages-"));
let browser;

before(async () => {
  execFileSync("python3", [fileURLToPath(new URL("../html_pages.py", import.meta.url)), folder]);
  browser = await chromium.launch({
    executablePath: process.env.CHROMIUM
      ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim(),
    args: ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
      "--disable-component-update", "--disable-sync"],
  });
});

after(async () => {
  await browser?.close();
  rmSync(folder, { recursive: true });
});

/** A test of one page, such as "server#leaks". Any error, dialog or request also fails it. */
export function pageTest(title, address, steps, settings = {}) {
  test(title, async () => {
    const [name, panel = ""] = address.split("#");
    const url = pathToFileURL(join(folder, `${name}.html`)).href;
    const page = await browser.newPage({ offline: true, ...settings });
    const surprises = [];
    page.on("pageerror", (error) => surprises.push(error.stack));
    page.on("console", (message) => surprises.push(message.text()));
    page.on("dialog", (dialog) => surprises.push(dialog.message()) && dialog.dismiss());
    page.on("request", (request) => request.url().startsWith(url) || surprises.push(request.url()));
    try {
      await page.goto(`${url}#${panel}`);
      await steps(page);
    } finally {
      await page.close();
      assert.deepEqual(surprises, []);
    }
  });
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
