import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";
import { pathToFileURL } from "node:url";
import { browser, given, pageOf, visit } from "./browser.mjs";

after(() => browser.close());
const { viewer, hostile, passed, failed, repaired, ambiguous, retried, cut, unstarted, poisoned } = given;

/** Waits until each picture that is shown has been decoded, and counts them. */
const pictures = (page) => page.locator(".frame image").evaluateAll(async (all) => (await Promise.all(all.map((image) => image.decode()))).length);

async function opensAtTheFailure(page, sees) {
  await sees(".why", "$108.00");
  await sees(".side h2", "7. Check the total before paying");
  await sees(".lead", /Confident, allowed and wrong.*Apply the voucher/);
  assert.equal(await pictures(page), 1);
  await sees(".outline.target.failed", "Target");
  assert.equal(await page.locator("main").evaluate((main) => main.scrollHeight - main.clientHeight), 0, "it fits the first screen");
  await page.getByRole("button", { name: "HTTP 410" }).click();
  await sees(".events", "/shop/lamps/total");
}

test("a Run opens at its failure, and each view has a link", () => visit(pageOf(failed), async (page, sees) => {
  await opensAtTheFailure(page, sees);
  await page.reload();
  await sees(".side h2", "6. Apply the voucher");
  await sees("[role=tab][aria-selected=true]", "Network");
  await page.keyboard.press("1");
  await sees(".part", /Decision.*Allowed/);
  await sees(".part", "button “Apply”");
  await page.keyboard.press("k");
  await sees(".side h2", "5. Enter the voucher");
  await page.keyboard.press("s");
  await sees(".side h2", "6. Apply the voucher");
  assert.equal(await page.locator(".step").count(), 1);
  assert.match(page.url(), /show=wrong/);
  await page.keyboard.press("f");
  await page.getByRole("button", { name: "Start", exact: true }).click();
  await sees(".part", /Inputs.*WINTER20/);
  await sees(".part", /Before the first step.*chrome/);
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const light = await background();
  await page.keyboard.press("t");
  assert.notEqual(await background(), light);
  await page.keyboard.press("?");
  await sees("dialog", "Back to the failure");
}));

test("rivals are outlined", () => visit(pageOf(ambiguous), async (page, sees) => {
  await sees(".why", "TargetAmbiguous");
  await sees(".outline.rival", "Rival 2");
}));

test("each attempt has its page", () => visit(pageOf(retried), async (page, sees) => {
  assert.equal(await page.getByLabel("Attempt").inputValue(), "2");
  await page.getByLabel("Attempt").selectOption("1");
  await sees(".why", /SiteUnavailable.*in attempt 1/);
  assert.match(page.url(), /attempt=1/);
}));

test("a comparison opens at the first divergence", () => visit(pageOf(failed), async (page, sees) => {
  await page.getByRole("button", { name: "Compare with the last passing Run" }).click();
  await sees("h1", passed.metadata.name);
  await sees(".step[aria-current=true]", "First");
  await sees(".differences", /wrong|AssertionFailed/);
  assert.equal(await pictures(page), 2);
}));

test("the list is searched and filtered", () => visit(viewer, async (page, sees) => {
  await sees("[role=status]", "9 Runs");
  await page.keyboard.press("/");
  await page.keyboard.type("no such words");
  await sees(".empty", "No Run matches");
  await page.getByRole("link", { name: "Clear the search" }).click();
  await page.getByRole("button", { name: /^Repaired/ }).click();
  await page.reload();
  await sees("[role=status]", "1 of 9 Runs");
  await page.keyboard.press("j");
  await page.keyboard.press("Enter");
  await sees("h1", repaired.metadata.name);
  const [download] = await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "invoice-2026-12.pdf" }).click()]);
  assert.equal((await readFile(await download.path())).length, repaired.status.files[0].size);
}));

test("an Automation has its history and its revisions", () => visit(`${viewer}#/automations`, async (page, sees) => {
  await page.getByRole("link", { name: "invoices-scripted", exact: true }).click();
  await page.getByRole("group", { name: "Repairs" }).getByRole("link", { name: new RegExp(`${repaired.metadata.name}: [1-9]`) }).waitFor();
  await page.getByRole("button", { name: /^Revisions/ }).click();
  await sees(".revision[aria-current=true]", "Active");
  await sees(".diff.bad", "Sign in");
  await sees(".diff.good", "Log in");
}));

test("what is absent is said", () => visit(pageOf(cut), async (page, sees) => {
  await sees(".gaps", "The trace stops at");
  await sees(".step", "Choose the speed");
  await page.goto(pageOf(unstarted));
  await sees(".gaps", "No runner stored a trace");
  await sees(".why", "RunnerLost");
  await page.goto(`${viewer}#/runs/none`);
  await sees("[role=alert]", "There is no Run");
}));

test("a narrow window needs no scrolling sideways", () => visit(viewer, async (page, sees) => {
  for (const [address, mark] of [[viewer, ".run-table"], [pageOf(failed), ".side"], [`${viewer}#/compare/${passed.metadata.uid}/${failed.metadata.uid}`, ".pair"]]) {
    await page.goto(address);
    await sees(mark, "");
    assert.equal(await page.locator("main").evaluate((main) => main.scrollWidth - main.clientWidth), 0, address);
  }
}, { viewport: { width: 400, height: 800 } }));

for (const address of [pageOf(poisoned), pathToFileURL(given.poisonedFile).href]) {
  // Without its policy, so that the page is seen to be safe by itself.
  test(`hostile text stays text at ${new URL(address).protocol}`, () => visit(address, async (page, sees) => {
    async function check(selector) {
      await sees(selector, hostile);
      assert.equal(await page.locator("main script, main [onerror], [src*=pwned], [href*=pwned]").count(), 0);
    }
    await check(".why");
    for (const tab of "12345") {
      await page.keyboard.press(tab);
      await check(".evidence");
    }
    await sees(".redacted", "Redacted");
    for (const name of ["Start", "Output and downloads"]) {
      await page.getByRole("button", { name, exact: true }).click();
      await check(".evidence");
    }
    if (address.startsWith("file:")) return;
    await Promise.all([page.waitForEvent("download"), page.getByRole("link", { name: "page.html" }).click()]);
    await page.goto(`${viewer}#/compare/${passed.metadata.uid}/${poisoned.metadata.uid}`);
    await check(".step");
    await page.keyboard.press("r");
    await check(".run-row");
  }, { bypassCSP: true }));
}

test("a shared file is the same page", () => visit(pathToFileURL(given.whole).href, opensAtTheFailure, { viewport: { width: 1280, height: 800 } }));

test("a public file has no holes", () => visit(pathToFileURL(given.open).href, async (page, sees) => {
  await sees(".why", "AssertionFailed");
  await sees(".gaps", "Left out of this file");
  for (const entry of await page.locator(".step").all()) {
    await entry.click();
    for (const tab of "12345") {
      await page.keyboard.press(tab);
      assert.doesNotMatch(await page.locator("main").innerText(), /undefined|null|NaN|\[object|voucher/i);
    }
  }
  assert.equal(await page.locator("main img, main image").count(), 0);
}));
