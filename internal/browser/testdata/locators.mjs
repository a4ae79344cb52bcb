// Reads {chrome, pages: [{url, targets}]} on standard input. For each page, writes the data-n of
// what Playwright finds visible for each target, and its aria snapshot.
import { json } from 'node:stream/consumers';
import { chromium } from 'playwright-core';

function locate(scope, level) {
  const { match, hasText, nth } = level;
  const regex = (source) => new RegExp(source.replace(/^\(\?i\)/, ''), source.startsWith('(?i)') ? 'i' : '');
  // Rote's default rule, the whole text in any case, has no option of its own in Playwright.
  const whole = (text) => new RegExp(`^\\s*${text.trim().replace(/[^\w\s]/g, '\\$&').replace(/\s+/g, '\\s+')}\\s*$`, 'i');
  const text = (given) => (match === 'regex' ? regex(given) : match ? given : whole(given));
  const exact = match === 'exact';
  const by = {
    role: () => scope.getByRole(level.role, { name: level.name && text(level.name), exact }),
    label: () => scope.getByLabel(text(level.label), { exact }),
    text: () => scope.getByText(text(level.text), { exact }),
    placeholder: () => scope.getByPlaceholder(text(level.placeholder), { exact }),
    altText: () => scope.getByAltText(text(level.altText), { exact }),
    title: () => scope.getByTitle(text(level.title), { exact }),
    testId: () => scope.getByTestId(match === 'regex' ? regex(level.testId) : level.testId),
    css: () => scope.locator(`css=${level.css}`),
    xpath: () => scope.locator(`xpath=${level.xpath}`),
  };
  let found = by[Object.keys(by).find((kind) => level[kind])]();
  if (hasText) found = found.filter({ hasText: text(hasText) });
  return nth === undefined ? found : found.nth(nth);
}

const { chrome, pages } = await json(process.stdin);
const browser = await chromium.launch({ executablePath: chrome });
const tab = await browser.newPage();
const answers = [];
for (const { url, targets } of pages) {
  await tab.goto(url);
  const aria = await tab.locator('body').ariaSnapshot();
  const matches = await Promise.all(
    targets.map((target) =>
      [...(target.within ?? []), target]
        .reduce(locate, tab)
        .filter({ visible: true })
        .evaluateAll((elements) => elements.map((element) => element.dataset.n ?? '')),
    ),
  );
  answers.push({ matches, aria });
}
await browser.close();
console.log(JSON.stringify(answers));
