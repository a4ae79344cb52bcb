// Chrome for the viewer's tests, with what the Go side has set up. SCREENSHOTS names a folder for a picture of each page.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";

export const given = JSON.parse(process.env.GIVEN);
export const browser = await chromium.launch({ executablePath: given.chrome });

export const pageOf = (run, query = "") => `${given.viewer}#/runs/${run.metadata.uid}${query}`;

/** Opens an address, and fails if the page throws, breaks its policy, or asks for anything that is not its own. */
export async function visit(address, look, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 }, ...options });
  page.setDefaultTimeout(30_000);
  const faults = [];
  const own = address.startsWith("file:") ? address : given.viewer;
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("console", (message) => message.type() === "error" && !message.text().includes("Failed to load resource") && faults.push(message.text()));
  page.on("request", (request) => !request.url().startsWith(own) && !/^(data|blob):/.test(request.url()) && faults.push(request.url()));
  try {
    await page.goto(address);
    await look(page, (selector, text) => page.locator(selector, { hasText: text }).first().waitFor());
    if (process.env.SCREENSHOTS) await page.screenshot({ path: `${process.env.SCREENSHOTS}/${Date.now()}.png` });
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}
