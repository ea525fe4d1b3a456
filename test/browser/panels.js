// Each panel on its own.
import assert from "node:assert/strict";
import { flamePoint, leakBytes, openTab, pageTest, panelOf, plotPoint, press, readout, sees,
  verdict } from "./browser.js";

const TABS = ["Summary", "Leaks", "Flame graph", "Timeline", "Holders", "Regions", "Lines",
  "Resident"];
const SCRIPT = "</script><script>alert(1)</script>";

const picture = (page) => page.locator("canvas").evaluate((canvas) => canvas.toDataURL());
const background = (page) =>
  page.locator("body").evaluate((body) => getComputedStyle(body).backgroundColor);

pageTest("the summary has the exact totals and leads to the leaks", "server", async (page) => {
  assert.equal(await verdict(page), "136 B leaked");
  assert.deepEqual(await page.locator(".headline .note").allTextContents(), [
    "136 bytes in 4 blocks", "5,000 bytes in 107 blocks", "6,464 bytes in 152 blocks",
    "7,000 bytes in 157 blocks", "12,288 bytes"]);
  await page.getByRole("link", { name: "See all" }).first().click();
  await sees(page, "3 records");
});

pageTest("a leak's callers leave out the C++ library", "callback#leaks", async (page) => {
  assert.equal(await page.locator(".leaks .callers").textContent(), "‹ run ‹ main");
});

pageTest("leaks are sorted, searched and shown with their source", "server#leaks", async (page) => {
  assert.deepEqual(await leakBytes(page), ["48", "48", "40"]);
  await sees(page, "session = malloc(48);", "mark");
  await sees(page, "/* </script> */", ".source");
  await sees(page, "It holds another 88 bytes in 3 blocks.");
  await page.getByRole("button", { name: "Bytes" }).click();
  assert.deepEqual(await leakBytes(page), ["40", "48", "48"]);
  await page.locator(".leaks tbody tr").last().click();
  await sees(page, "Indirect leak of 48 bytes in 1 block", "h2");
  await page.getByRole("searchbox").fill("LOGIN.c:51");
  assert.deepEqual(await leakBytes(page), ["40"]);
  await page.getByRole("searchbox").fill("serve");
  assert.equal((await leakBytes(page)).length, 3);
  await page.getByRole("searchbox").fill("evict");
  await sees(page, "No leak matches.");
});

pageTest("a click zooms the flame graph", "server#flame", async (page) => {
  await page.mouse.move(...await flamePoint(page, 0.5, 3));
  assert.match(await readout(page), /^add_entry.*4,000 bytes \(80\.00%\)$/);
  await page.mouse.click(...await flamePoint(page, 0.9, 3));
  await page.mouse.move(...await flamePoint(page, 0.1, 3));
  assert.match(await readout(page), /^plug_buffer.*800 bytes \(16\.00%\), itself 800/);
  await page.getByRole("button", { name: "Reset zoom" }).click();
  await page.mouse.move(...await flamePoint(page, 0.1, 3));
  assert.match(await readout(page), /^add_entry/);
});

pageTest("each metric has a flame graph that can be searched", "server#flame", async (page) => {
  const totals = { "leaked-bytes": "136 bytes", "live-blocks": "107 blocks",
    "allocated-bytes": "7,000 bytes", "allocated-blocks": "157 blocks",
    "freed-bytes": "2,000 bytes", "released-bytes": "2,000 bytes", "peak-bytes": "6,464 bytes",
    "live-bytes": "5,000 bytes" };
  for (const [metric, total] of Object.entries(totals)) {
    await page.getByLabel("Metric").selectOption(metric);
    await sees(page, `${total} (100.00%)`, ".readout");
  }
  const before = await picture(page);
  await page.getByRole("searchbox").fill("xmalloc");
  await sees(page, "Found: 4,064 bytes (81.28%)");
  assert.notEqual(await picture(page), before);
  await page.getByRole("searchbox").fill("ma");
  await sees(page, "Found: 5,000 bytes");
});

pageTest("the timeline starts at the peak and follows the pointer", "server#timeline",
  async (page) => {
    await sees(page, "At 50 ms, the peak", "h2");
    await sees(page, "6,064 B", ".ranking");
    await page.mouse.move(...await plotPoint(page, 0.99));
    await sees(page, "5,000 bytes in 107 blocks");
    await page.getByLabel("Show resident size").check();
    await sees(page, "16 KiB", ".y-tick");
  });

pageTest("holders open to their chains and cycles", "server#holders", async (page) => {
  await sees(page, "4,064 bytes in 101 blocks would be freed without it.");
  await sees(page, "A cycle of 4 blocks: login login.c:50 → login login.c:51 → back to the first");
  await page.getByText("linked").click();
  await sees(page, "add_entry", ".frames");
  await page.getByRole("searchbox").fill("worker");
  await sees(page, "Reachable: 400 bytes in 1 block", "h2");
});

pageTest("regions are listed with their sizes", "server#regions", async (page) => {
  await sees(page, /^zeroed data16,3844,096$/, "tr");
  await sees(page, /^up to 641054,2004,384$/, "tr");
});

pageTest("everything can be done by keyboard", "server", async (page) => {
  await press(page, "Tab", "Tab", "ArrowRight");
  await sees(page, "3 records");
  await press(page, "/", ..."login", "Tab", "Enter");
  assert.deepEqual(await leakBytes(page), ["40", "48", "48"]);
  await press(page, "Tab", "Tab", "Tab", "Tab", "Tab", "ArrowDown");
  await sees(page, "Direct leak of 48 bytes", "h2");

  await press(page, "3");
  await sees(page, "5,000 bytes", ".readout");
  await press(page, "/", "Tab", "ArrowDown", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
  assert.match(await readout(page), /^plug_buffer/);
  assert.ok(await page.getByRole("button", { name: "Reset zoom" }).isEnabled());
  await press(page, "Escape");
  assert.ok(await page.getByRole("button", { name: "Reset zoom" }).isDisabled());

  await press(page, "4");
  await sees(page, "the peak", "h2");
  await press(page, "Tab", "Tab", "ArrowLeft");
  await sees(page, "At 20 ms", "h2");
});

pageTest("the theme follows the system and the button", "server#flame", async (page) => {
  assert.equal(await background(page), "rgb(15, 19, 26)");
  const dark = await picture(page);
  await page.getByRole("button", { name: "Light / dark" }).click();
  assert.equal(await background(page), "rgb(244, 246, 249)");
  assert.notEqual(await picture(page), dark);
});

pageTest("no panel is wider than a phone", "server", async (page) => {
  for (const tab of TABS) {
    await openTab(page, tab);
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth) <= 390, tab);
  }
}, 390);

pageTest("a difference is signed, and shows what shrank too", "change#leaks", async (page) => {
  assert.equal(await verdict(page), "New leaks");
  assert.deepEqual(await leakBytes(page), ["+100", "-300"]);
  await openTab(page, "Flame graph");
  await sees(page, "+300 bytes", ".readout");
  await page.getByLabel("Direction").selectOption("what shrank");
  await page.mouse.move(...await flamePoint(page, 0.5, 2));
  assert.match(await readout(page), /^shrink.*-300 bytes/);
  await openTab(page, "Holders");
  await sees(page, /global cache\+3 blocks\+300 B/, "summary");
});

pageTest("names stay text", "awkward", async (page) => {
  for (const tab of ["Summary", "Leaks", "Holders", "Regions"]) {
    await openTab(page, tab);
    await sees(page, SCRIPT);
  }
  assert.equal(await page.locator("script").count(), 2);
  assert.equal(await page.locator("b, i").count(), 0);
});

pageTest("an empty report says so in each panel", "empty", async (page) => {
  assert.equal(await verdict(page), "No leaks");
  for (const tab of TABS) {
    await openTab(page, tab);
    await sees(page, /\w/, ".empty");
  }
  await openTab(page, "Timeline");
  await sees(page, "leakscan run --profile");
});

pageTest("an incomplete check is not called clean", "incomplete", async (page) => {
  assert.equal(await verdict(page), "Incomplete check");
  await sees(page, "a thread did not stop");
});

pageTest("100,000 stacks make a small document", "crowd#leaks", async (page) => {
  await sees(page, "100,000 records: 5,000,050,000 bytes");
  await page.getByRole("button", { name: "Show more" }).click();
  assert.equal((await leakBytes(page)).length, 200);
  await page.getByRole("button", { name: "Bytes" }).click();
  assert.equal((await leakBytes(page))[0], "1");
  await page.getByRole("searchbox").fill("site4999");
  await sees(page, "20 records: 1,050,000 bytes");
  await openTab(page, "Flame graph");
  await panelOf(page).getByRole("searchbox").fill("site4999");
  await sees(page, "Found: 1,050,000 bytes");
  await page.mouse.click(...await flamePoint(page, 0.5, 3));
  assert.match(await readout(page), /^f\d+ /);
  assert.ok(await page.locator("*").count() < 5000);
});
