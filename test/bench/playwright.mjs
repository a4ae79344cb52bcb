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
  async app(page) {
    await page.getByRole('tab', { name: 'Contacts', exact }).click();
    for (const i of [1, 2, 3]) {
      await page.getByRole('button', { name: 'New contact', exact }).click();
      await page.getByLabel('Name', { exact }).fill(`Person ${i}`);
      await page.getByLabel('Email', { exact }).fill(`p${i}@example.com`);
      await page.getByRole('combobox').click();
      await page.getByRole('option', { name: 'Finance', exact }).click();
      await page.getByLabel('Active', { exact }).check();
      await page.getByRole('button', { name: 'Keep', exact }).click();
      await page.getByText(`Person ${i}`, { exact }).waitFor();
    }
  },
  async table(page) {
    for (let i = 1; i <= 10; i++) {
      const hasText = `INV-${String((i * 1237) % 3000).padStart(5, '0')}`;
      await page.getByRole('row').filter({ hasText }).getByRole('button', { name: 'Pick', exact }).click();
    }
  },
  async frames(page) {
    const outer = page.getByTitle('Outer').contentFrame();
    for (let i = 1; i <= 10; i++) {
      const frame = i % 2 ? outer : outer.getByTitle('Inner').contentFrame();
      await frame.getByLabel('Reference', { exact }).fill(`R${i}`);
      await frame.getByLabel('Urgent', { exact }).check();
      await frame.getByRole('button', { name: 'Keep', exact }).click();
    }
  },
  async extraction(page) {
    // One call for each column. A locator for each cell would take minutes.
    const [ids, vendors, days, totals] = await Promise.all([1, 2, 3, 4].map((n) => page.locator(`tbody tr td:nth-child(${n})`).allInnerTexts()));
    await report(page, ids.map((id, i) => [id, vendors[i], days[i], totals[i]]));
  },
  async 'extraction-by-row'(page) {
    const cells = [];
    for (const row of await page.locator('tbody tr').all()) cells.push(await row.locator('td').allInnerTexts());
    await report(page, cells);
  },
};

async function report(page, cells) {
  const rows = cells.map(([id, vendor, day, total]) => ({ id, vendor, day: new Date(day), total: Number(total.slice(1)) }));
  await page.goto(new URL(`/sum?is=${rows.length}:${rows.reduce((sum, row) => sum + row.total, 0)}`, page.url()).href);
}

const [name, url, executablePath] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath });
const tab = await browser.newPage();
await tab.goto(url);
await flows[name](tab);
await browser.close();
