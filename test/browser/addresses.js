// Sharing a finding, going back, and following the page's own links.
import assert from "node:assert/strict";
import { flamePoint, leakBytes, openTab, pageTest, panelOf, press, readout, sees, visit }
  from "./browser.js";

/** Opens the address afresh, as its receiver would. */
async function share(page, expected) {
  await page.waitForFunction((part) => location.hash.includes(part), expected);
  await visit(page, await page.evaluate(() => location.href));
}

const goBack = (page) => page.evaluate(() => new Promise((resolve) => {
  addEventListener("popstate", () => resolve(), { once: true });
  history.back();
}));

const isInView = (element) => element.evaluate((target) => {
  const { x, y } = target.getBoundingClientRect();
  return target.contains(document.elementFromPoint(x + 20, y + 10));
});

const scrolled = (page) => page.evaluate(() => scrollY);

pageTest("the address restores the record, the search and the order", "many#leaks",
  async (page) => {
    await page.getByRole("searchbox").pressSequentially("lose14");
    await page.getByRole("button", { name: "Bytes" }).click();
    await page.getByRole("row", { name: /lose143/ }).click();
    await share(page, "leak=");
    assert.equal(await page.getByRole("searchbox").inputValue(), "lose14");
    assert.equal((await leakBytes(page))[0], "851");
    await sees(page, "Direct leak of 857 bytes", "h2");
  });

pageTest("the address restores the metric, the search and the zoom", "server#flame",
  async (page) => {
    await page.getByLabel("Metric").selectOption("peak-bytes");
    await page.getByRole("searchbox").pressSequentially("plug");
    await page.mouse.click(...await flamePoint(page, 0.96, 3));
    await share(page, "zoom=");
    assert.equal(await page.getByLabel("Metric").inputValue(), "peak-bytes");
    await sees(page, "Found: 400 bytes");
    await page.mouse.move(...await flamePoint(page, 0.1, 3));
    assert.match(await readout(page), /^plug_buffer/);
  });

pageTest("Back undoes one step, and typing is one step", "server", async (page) => {
  await openTab(page, "Leaks");
  await page.getByRole("row", { name: /login\.c:51/ }).click();
  await page.getByRole("searchbox").pressSequentially("evict");
  await openTab(page, "Regions");
  await goBack(page);
  await sees(page, "No leak matches.");
  await goBack(page);
  await sees(page, "Indirect leak of 40 bytes", "h2");
  await goBack(page);
  await sees(page, "Direct leak of 48 bytes", "h2");
  await goBack(page);
  await sees(page, "Most leaked", "h2");
});

pageTest("an address that names nothing shows the panel", "server#leaks?leak=x&sort=y",
  async (page) => {
    await sees(page, "Direct leak of 48 bytes", "h2");
    for (const [address, text] of [["flame?metric=z&zoom=9.x", "5,000 bytes"],
      ["timeline?at=99&line=q", "the peak"], ["holders?root=-1", "Reachable"], ["%zz", "Run"]]) {
      await page.evaluate((hash) => { location.hash = hash; }, address);
      await sees(page, text);
    }
  });

pageTest("the summary's rows and \"See all\" lead to what they name", "many", async (page) => {
  await page.getByRole("link", { name: /^lose4 / }).click();
  await sees(page, "Direct leak of 996 bytes", "h2");
  await goBack(page);
  await page.getByRole("link", { name: /^keep3 / }).click();
  await sees(page, "keep3", ".frames");
  await goBack(page);
  await page.getByRole("link", { name: /table5/ }).click();
  await sees(page, "4,995 bytes in 1 block would be freed");
  await goBack(page);
  await page.getByRole("link", { name: "See all" }).nth(1).click();
  await sees(page, "300 lines");
});

pageTest("a link scrolls to a target beyond the first page", "many#leaks?leak=direct-299",
  async (page) => {
    assert.ok(await isInView(page.getByRole("row", { selected: true })));
    await page.getByRole("link", { name: "See it in Holders" }).click();
    await sees(page, "A cycle of 1 block: lose149");
    assert.ok(await isInView(panelOf(page).locator(".cycle")));
  });

pageTest("a new tab starts at its top, and Back returns to where the reader was", "many#holders",
  async (page) => {
    await page.evaluate(() => scrollTo(0, 600));
    await press(page, "7");
    await sees(page, "300 lines");
    assert.equal(await scrolled(page), 0);
    await goBack(page);
    assert.equal(await scrolled(page), 600);
  });
