// Does a flow as a person would, under the recorder behind `playwright codegen`. Usage: node codegen.mjs SITE TARGET FILE UPLOAD
import { readFileSync } from 'node:fs';

// The recorder's own window stays hidden, and its toolbar can be clicked.
Object.assign(process.env, { PWTEST_CLI_HEADLESS: '1', PWTEST_UNDER_TEST: '1' });
const { chromium } = await import('playwright-core');
const [site, language, outputFile, upload] = process.argv.slice(2);
const browser = await chromium.launch({ executablePath: process.env.ROTE_CHROME });
const contextOptions = { locale: 'en-GB', viewport: { width: 1000, height: 700 } };
const context = await browser.newContext(contextOptions);
await context._showRecorder({ language, outputFile, contextOptions, launchOptions: { headless: false }, mode: 'recording' });
const page = await context.newPage();
page.on('dialog', (dialog) => dialog.dismiss());

/** Waits until the recorder has written one more of something. */
async function written(pattern, act) {
  const count = () => {
    try {
      return readFileSync(outputFile, 'utf8').match(new RegExp(pattern, 'gi'))?.length ?? 0;
    } catch {
      return 0;
    }
  };
  const before = count();
  await act();
  for (const end = Date.now() + 30000; count() === before; await new Promise((resolve) => setTimeout(resolve, 20))) {
    if (Date.now() > end) throw new Error(`the recorder wrote no ${pattern}:\n${readFileSync(outputFile, 'utf8')}`);
  }
}

const click = async (element, options) => {
  await element.hover();
  await element.click(options);
};
const claim = (tool, element, pattern, confirm) =>
  written(pattern, async () => {
    await page.locator(`x-pw-tool-item.${tool}`).click();
    await page.locator(`x-pw-tool-item.${tool}.toggled`).waitFor();
    await click(element);
    if (confirm) await page.locator('x-pw-tool-item.accept').click();
    await page.locator(`x-pw-tool-item.${tool}:not(.toggled)`).waitFor();
  });

await written('goto', () => page.goto(site));
await page.locator('x-pw-tool-item.text').waitFor();
await written('click', () => click(page.locator('#name')));
await written('fill', () => page.keyboard.insertText('Zoë "Z" O\'Hara'));
await written('press', () => page.keyboard.press('Enter'));
await written('select_?option', () => page.locator('select').selectOption('pro'));
await written('\\.check', () => click(page.locator('#paper')));
await written('uncheck', () => click(page.locator('#news')));
await written('input_?files', () => page.locator('#file').setInputFiles(upload));
await written('dblclick', () => click(page.locator('#twice'), { clickCount: 2 }));
await written('modifiers', () => click(page.locator('#twice'), { modifiers: ['Shift'] }));
await written('listitem', () => click(page.locator('li button').nth(1)));
await written('content_?frame', () => click(page.frameLocator('iframe').locator('button')));
await written('dialog', () => click(page.locator('#ask')));
await written('download', () => click(page.locator('#get')));
const opening = page.waitForEvent('popup');
await written('popup', () => click(page.locator('#help')));
const popup = await opening;
await popup.locator('x-pw-tool-item.text').waitFor();
await written('Understood', () => click(popup.locator('button')));
await popup.close();
await claim('value', page.locator('#name'), 'have_?value');
await claim('value', page.locator('#paper'), 'be_?checked');
await claim('visibility', page.locator('h1'), 'be_?visible');
await claim('snapshot', page.locator('ul'), 'snapshot');
await claim('text', page.locator('#out'), 'contain_?text', true);
await browser.close();
