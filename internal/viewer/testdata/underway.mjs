import assert from "node:assert/strict";
import { after, test } from "node:test";
import { browser, given, pageOf, visit } from "./browser.mjs";

after(() => browser.close());

test("a Run is watched, answered and approved", () => visit(pageOf(given.answered), async (page, sees) => {
  await sees(".question", "Enter the texted code");
  await page.locator(".watch canvas").waitFor();
  await page.getByLabel("Answer", { exact: true }).fill("482913");
  const [first] = await Promise.all([page.waitForRequest(/respond$/), page.keyboard.press("Enter")]);
  await sees(".question", "Pay");
  const again = await page.request.post(first.url(), { data: first.postData() });
  assert.equal(again.status(), 409, "the answer to one question does not approve the next");
  await page.getByRole("button", { name: "Approve" }).click();
  await sees(".heading", "Succeeded");
  await page.locator(".overview").getByRole("button", { name: /^Escalated/ }).click();
  await sees(".step", "Pay the bill");
  assert.equal(await page.locator(".question, .watch canvas").count(), 0);
}));

test("a question is on the first screen", () => visit(pageOf(given.denied), async (page, sees) => {
  await sees(".question", "asks for approval");
  await page.locator(".watch canvas").waitFor();
  await page.locator(".question img").evaluate((image) => image.decode());
}, { colorScheme: "dark" }));

test("a Run is denied", () => visit(pageOf(given.denied), async (page, sees) => {
  await page.getByRole("button", { name: "Deny" }).click();
  await sees(".heading", "Failed");
  await sees(".side h2", "Pay the bill");
}));

test("a Run is cancelled", () => visit(pageOf(given.cancelled), async (page, sees) => {
  await page.getByRole("button", { name: "Cancel", exact: true }).click();
  await page.getByRole("button", { name: "Cancel the Run" }).click();
  await sees(".heading .badge", "Cancelled");
}));
