// The page leads to the reader's own line, in a real C++ program built without optimisation.
import assert from "node:assert/strict";
import { pageTest, panelOf, plotPoint, sees } from "./browser.js";

pageTest("a peak is charged to the user's line, which opens to its stack", "containers#timeline",
  async (page) => {
    const row = panelOf(page).locator("summary.ranked").first();
    assert.match(await row.textContent(), /^load_rows.* containers\.cpp:14/);
    await row.click();
    await sees(page, "run_query", ".frames li");
    await sees(page, "The cursor is pinned.");
    await page.reload();
    await sees(page, "run_query", ".frames li");
  });

pageTest("the timeline's cursor can be pinned", "server#timeline", async (page) => {
  await page.mouse.click(...await plotPoint(page, 0.2));
  await page.mouse.move(...await plotPoint(page, 0.99));
  await sees(page, "At 20 ms", "h2");
  await page.reload();
  await sees(page, "At 20 ms", "h2");
  await page.getByRole("button", { name: "Unpin" }).click();
  await page.mouse.move(...await plotPoint(page, 0.99));
  await sees(page, "At 100 ms", "h2");
  await page.mouse.move(1, 1);
  await sees(page, "At 50 ms, the peak", "h2");
});

pageTest("a leak opens on the user's source, with the library folded", "containers#leaks",
  async (page) => {
    await page.getByRole("row", { name: /^648 9/ }).click();
    const marked = page.locator(".source mark").filter({ visible: true });
    assert.match(await marked.first().textContent(), /^23 +index->emplace/);
    assert.equal(await page.locator(".folded .frames").count(), 0);
    await page.getByText(/frames of the C\+\+ library/).click();
    await sees(page, "allocate", ".folded .function");
  });
