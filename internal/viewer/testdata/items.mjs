// A fan-out is one line in the list, and its page leads to each item and back.
import assert from "node:assert/strict";
import { browser, given, pageOf, visit } from "./browser.mjs";

await visit(given.viewer, async (page, sees) => {
  await sees(".run-row", "Items 1/2, 1 failed");
  assert.equal(await page.locator(".run-row:not(.headings)").count(), 1);
});
await visit(pageOf(given.parent), async (page, sees) => {
  await sees(".item-row", given.hostile);
  await page.getByRole("link", { name: "good", exact: true }).click();
  await page.getByRole("link", { name: "All items" }).click();
  await page.getByRole("button", { name: /^Failed/ }).click();
  await sees(".item-row", "AssertionFailed");
  assert.equal(await page.locator(".item-row:not(.headings)").count(), 1);
});
await browser.close();
