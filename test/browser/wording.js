// What the page says of filters, differences and searches.
import assert from "node:assert/strict";
import { leakBytes, openTab, pageTest, panelOf, readout, sees, verdict } from "./browser.js";

pageTest("a filtered report says so, and gives the whole too", "partial#leaks", async (page) => {
  assert.equal(await verdict(page), "Filtered: 136 B leaked in the chosen stacks, 1.1 KiB in all");
  assert.match(await page.getByRole("alert").textContent(), /filtered.* the function login\./);
});

pageTest("a filter neither clears the verdict nor the resident size", "filtered", async (page) => {
  assert.equal(await verdict(page), "Filtered: no leaks in the chosen stacks, 1.1 KiB in all");
  assert.equal(await page.locator(".verdict.good").count(), 0);
  await sees(page, /^Resident12 KiB/, ".headline");
  await openTab(page, "Timeline");
  await sees(page, /Resident16,384 bytes/, ".facts");
});

pageTest("a difference names its snapshots, and opens on what shrank", "shrunk#flame",
  async (page) => {
    assert.equal(await page.locator(".compared").textContent(), "after.json minus before.json");
    assert.match(await readout(page), /-800 bytes/);
    await page.getByLabel("Direction").selectOption("what grew");
    await sees(page, "Nothing grew");
    await openTab(page, "Summary");
    await sees(page, "Old snapshotbefore.jsonNew snapshotafter.json", ".facts");
  });

pageTest("a search is trimmed, skips folders and shows what it matched", "server#leaks",
  async (page) => {
    const search = (text) => panelOf(page).getByRole("searchbox").fill(text);
    await search("  login.c:51 ");
    assert.deepEqual(await leakBytes(page), ["40"]);
    await search("src");
    await sees(page, "No leak matches.");
    await search("serve.c");
    assert.equal(await page.locator(".leaks .found").count(), 3);
    await openTab(page, "Flame graph");
    await search(" xmalloc ");
    await sees(page, "Found: 4,064 bytes");
    await openTab(page, "Holders");
    await search("new_cache ");
    await sees(page, "new_cache", ".step .found");
    assert.equal(await page.locator(".step").count(), 1);
  });

pageTest("holders can be read at 640 pixels", "containers#holders", async (page) => {
  const labels = await page.locator(".holdings summary .place").evaluateAll((all) =>
    all.map((label) => ({ text: label.textContent,
      cut: label.clientWidth > 0 && label.scrollWidth > label.clientWidth,
      width: label.closest("summary").firstChild.getBoundingClientRect().width })));
  assert.ok(labels.length > 4);
  assert.deepEqual(labels.filter(({ cut, width }) => cut || width < 450), []);
}, 640);
