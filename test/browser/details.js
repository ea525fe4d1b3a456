// What explain, suite, inspect, sampling and the resident view add to the page.
import assert from "node:assert/strict";
import { leakBytes, openTab, pageTest, panelOf, readout, sees, verdict } from "./browser.js";

const rankedRows = (page, title) =>
  page.locator("section", { has: page.getByRole("heading", { name: title }) })
    .locator(".ranked").allTextContents();

pageTest("a story opens on the line that lost the block", "explained#leaks", async (page) => {
  await sees(page, "overwritten in rename_item item.c:3", ".leaks tr");
  await sees(page, "Its last pointer, at offset 8 of a block from new_item, was overwritten");
  assert.equal(await page.locator("mark").first().textContent(), "3item->name = other;\n");
  await sees(page, "That block was allocated from:");
  await sees(page, "6 other changes of the count pair up");
  await page.getByText("It was last used").click();
  await sees(page, "print_item", ".frames");
  await page.getByRole("row", { name: /once/ }).click();
  await sees(page, "Unexplained: the leak did not come back");
});

pageTest("a suite's record has its commands, and is found by them", "explained#leaks",
  async (page) => {
    assert.deepEqual(await page.locator(".leakers li").allTextContents(), [
      "./test_items <b> 18 bytes in 2 blocks, in 2 runs",
      "other commands 9 bytes in 1 block, in 1 run"]);
    await page.getByRole("searchbox").fill("test_items");
    assert.deepEqual(await leakBytes(page), ["27"]);
  });

pageTest("blocks without a stack go by type or shape, as a lower bound", "kinds", async (page) => {
  assert.equal(await verdict(page), "At least 2.2 KiB leaked");
  await sees(page, "The leaks are a lower bound");
  await page.getByRole("link", { name: /^24-byte record/ }).first().click();
  await sees(page, "Blocks of shape 24-byte record, pointing to on_timer", ".detail");
  await sees(page, "\"<i>tick\"", ".contents");
  assert.equal(await page.locator(".frames").count(), 0);
});

pageTest("sampled figures are marked as estimates", "sampled#leaks", async (page) => {
  await sees(page, "Stacks were sampled.");
  await sees(page, "The peak may be off by 4,096 bytes.");
  await sees(page, /Like the sampled leak from.*accept/, ".detail");
  await page.getByRole("row", { name: /accept/ }).click();
  await sees(page, "the stack leaked an estimated 2,000 ± 600 bytes in 10 ± 4 blocks.");
  await openTab(page, "Flame graph");
  await page.getByLabel("Metric").selectOption("estimated-live-bytes");
  assert.match(await readout(page), /2,400 bytes/);
});

pageTest("resident rows add up, and open to their cause", "resident", async (page) => {
  await sees(page, "1,000,000 bytes", ".headline");
  await openTab(page, "Resident");
  await sees(page, "frees about4,096 bytes", ".facts");
  assert.deepEqual(await rankedRows(page, "By cause"), [
    "heap-free pinned by blocks from remember remember.c:2900,000 B",
    "stacks started by start_pool start_pool.c:3 8,192 B in swap80,000 B",
    "files /lib/libc.so.6 20,000 B shared20,000 B"]);
  await page.getByRole("link", { name: /thread stacks/ }).click();
  await panelOf(page).locator("summary").click();
  await page.reload();
  await sees(page, "pthread_create", ".frames");
  assert.equal((await rankedRows(page, "stacks, by cause")).length, 1);
});

pageTest("a difference ranks resident rows by how much they changed", "trimmed#resident",
  async (page) => {
    await sees(page, "Resident-800,000 bytes", ".facts");
    const rows = await rankedRows(page, "By cause");
    assert.deepEqual(rows.map((row) => /[-+][\d,]+ B$/.exec(row)[0]),
      ["-900,000 B", "+80,000 B", "+20,000 B"]);
  });
