// playwright.mjs FLOW URL CHROME: the benchmark's flows as one would write them in Playwright, without tracing.
import { chromium } from 'playwright-core';

const exact = true;

const flows = {
  async form(page) {
    for (const part of [1, 2, 3, 4]) {
      for (const i of [1, 2, 3, 4]) await page.getByRole('textbox', { name: `Answer ${part}.${i}`, exact }).fill('some text');
      await page.getByRole('radio', { name: 'By email', exact }).check();
      await page.getByRole('checkbox', { name: 'This is correct', exact }).check();
      await page.getByLabel('County', { exact }).selectOption('Sussex');
      await page.getByRole('button', { name: 'Continue', exact }).click();
    }
    await page.getByText('Summary', { exact }).waitFor();
  },
};

const [name, url, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const tab = await browser.newPage();
await tab.goto(url);
await flows[name](tab);
await browser.close();
