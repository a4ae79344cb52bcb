// Prints the median time that each large page takes to open.
import { browser, given, visit } from "./browser.mjs";

const medians = {};
for (const [name, address, selector, text] of [
  ["ms/1000-steps", given.long, ".side h2", /^1\d{3}\./],
  ["ms/10000-runs", given.viewer, "[role=status]", "10,000 Runs"],
]) {
  const times = [];
  for (let round = 0; round < 5; round++) {
    await visit(address, async (page, sees) => {
      await page.waitForFunction(() => document.querySelector(".window > div > *"));
      times.push(await page.evaluate(() => performance.now()));
      await sees(selector, text);
    });
  }
  medians[name] = times.sort((a, b) => a - b)[2];
}
await browser.close();
console.log(JSON.stringify(medians));
