"""Runs the test beside this file: its switches and inputs, its steps and loops, and the proof that it worked."""

import json
import os
import re
import uuid
from contextlib import contextmanager
from datetime import datetime, timezone
from decimal import Decimal
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

import pytest
from flow_browser import Browser, fold
from flow_targets import ENGINE, TEXTS, Row
from flow_values import need, read_number, to_json
from playwright.sync_api import expect, sync_playwright

READ = r"""(element, attribute) => {
  const controls = element.matches('input, select, textarea') ? [element] : element.innerText?.trim() ? [] : element.querySelectorAll('input, select, textarea');
  const control = controls.length === 1 ? controls[0] : null;
  if (control?.type === 'password') throw new Error('a password field is never read');
  if (['href', 'src', 'action', 'value', 'checked'].includes(attribute) && attribute in element) return String(element[attribute]);
  if (attribute) return element.getAttribute(attribute);
  if (!control) return (element.innerText ?? element.textContent).replace(/[^\S\n]+/g, ' ').trim();
  return /checkbox|radio/.test(control.type) ? String(control.checked) : control.selectedOptions?.[0]?.label ?? control.value;
}"""
# With a "load more" button, the rows of earlier pages are still there.
UNSEEN = """(all, key) => all.flatMap((element, i) => {
  const seen = (element.flowSeen ??= {}), known = seen[key] === element.textContent;
  seen[key] = element.textContent;
  return known ? [] : [i];
})"""


class Ended(BaseException):
    """The flow came to a finish or an outcome. Its argument is the outcome's code, or None."""


def read_inputs(inputs):
    missing = [variable for variable, _ in inputs.values() if variable not in os.environ]
    need(not missing, "set " + ", ".join(missing))
    values = {}
    for name, (variable, kind) in inputs.items():
        try:
            values[name] = json.loads(os.environ[variable], parse_float=Decimal) if kind == "json" else os.environ[variable]
        except ValueError:
            raise AssertionError(f"{variable} must hold JSON") from None
    return values


def run(steps, folder, inputs, side_effects, successes, saves, interrupts=(), output=None):
    if os.environ.get("ROTE_LIVE") != "1":
        pytest.skip("this test drives a real site; set ROTE_LIVE=1 to run it")
    if side_effects and os.environ.get("ROTE_ALLOW_SIDE_EFFECTS") != "1":
        pytest.fail("set ROTE_ALLOW_SIDE_EFFECTS=1 to allow these steps:\n" + "\n".join(side_effects), pytrace=False)
    flow, folder = None, Path(os.environ.get("ROTE_OUTPUT_DIR") or folder)

    def redacted(text):
        if isinstance(text, dict):
            return {key: redacted(value) for key, value in text.items()}
        if not isinstance(text, str):
            return [redacted(value) for value in text] if isinstance(text, list) else text
        for name, (variable, kind) in inputs.items():
            if secret := kind == "secret" and os.environ.get(variable):
                for form in (secret, repr(secret)[1:-1], json.dumps(secret, ensure_ascii=False)[1:-1], quote(secret, safe="")):
                    text = text.replace(form, "{{ " + name + " }}")
        return text

    try:
        values = read_inputs(inputs)
        with sync_playwright() as playwright:
            playwright.selectors.register("flow", ENGINE)
            chrome = playwright.chromium.launch(executable_path=os.environ.get("ROTE_CHROME") or None)
            flow = Flow(chrome.new_context(), folder, values, saves, interrupts)
            try:
                steps(flow, flow.values)
                flow.finish()
            except Ended as end:
                outcome = end.args[0]
            need(outcome is None or outcome in successes, f"the flow ended with the outcome {outcome}")
            need(flow.shown or flow.excused, NOT_PROVEN)
            result = output(flow.values) if output and not outcome else {k: v for k, v in (saves | flow.output).items() if k[0] != "_"}
            folder.mkdir(parents=True, exist_ok=True)
            (folder / "result.json").write_text(to_json({"outcome": outcome, "output": redacted(result)}), encoding="utf-8")
            return
    except Exception as error:  # noqa: BLE001 - any error may quote a secret
        problem = f"{flow.title + ': ' if flow else ''}{type(error).__name__}: {error}"
    # Outside the handler and with no traceback, either of which would show the secrets.
    pytest.fail(redacted(problem), pytrace=False)


NOT_PROVEN = "nothing on the page has shown that the flow worked: the steps that would were skipped, or a loop found no items"


class Flow(Browser):
    def __init__(self, context, folder, inputs, saves, interrupts):
        super().__init__(context, folder)
        self.inputs, self.interrupts, self.spent, self.interrupting = inputs, interrupts, [], []
        self.values = {**inputs, **saves, "now": datetime.now(timezone.utc)}
        self.title, self.loops, self.paging = "the start", 0, None
        # saved is the output, except inside a loop that collects its passes.
        self.output = self.saved = {}
        # shown: the last thing done was a proof. owed: an approval step has had none since. led: blocks that the page led to.
        self.shown, self.owed, self.excused, self.proofs, self.led = False, False, False, 0, 0

    @contextmanager
    def step(self, title, kind="acts", tab="main", opens_tab=None, timeout=30, dialog=None):
        """kind is what the step means for the proof: acts, approval, proves, computes or neutral."""
        self.title = title
        need(tab in self.tabs, f"the tab {tab} is not open")
        self.page, self.timeout, self.dialog, self.spent = self.tabs[tab], timeout, dialog, []
        self.context.set_default_timeout(timeout * 1000)
        before = list(self.context.pages)
        yield
        if opens_tab:
            self.eventually(lambda: need(set(self.context.pages) - set(before), "no tab opened"), interruptible=False)
            self.page = self.tabs[opens_tab] = next(page for page in self.context.pages if page not in before)
            self.page.wait_for_load_state()
        if kind in ("acts", "approval"):
            self.settle()
            self.shown, self.owed = False, self.owed or kind == "approval"
        elif kind == "proves" or kind == "computes" and not self.owed:
            self.shown, self.owed, self.proofs = True, False, self.proofs + 1
        need(not self.surprises, f"the page asked {self.surprises}, which the step does not answer")
        self.spent = []

    @contextmanager
    def led_by_page(self):
        self.led += 1
        yield
        self.led -= 1

    def finish(self, outcome=None, shown=False):
        self.excused = shown or self.led > 0
        raise Ended(outcome)

    def interrupt(self):
        """Runs the block of the first interrupt that shows, once for a step."""
        for target, block in self.interrupts:
            if block not in self.spent + self.interrupting and self.matches(target(self.values)).count():
                state = self.title, self.page, self.timeout, self.dialog, self.shown, [*self.spent, block]
                self.interrupting.append(block)
                with self.led_by_page():
                    block(self, self.values)
                self.interrupting.pop()
                self.title, self.page, self.timeout, self.dialog, self.shown, self.spent = state
                self.context.set_default_timeout(self.timeout * 1000)
                return True
        return False

    def save(self, name, value, appends=False):
        self.saved[name] = self.values[name] = self.saved.get(name, []) + value if appends and self.loops else value

    def save_each(self, fields):
        for name, value in (fields or {}).items():
            self.save(name, value)

    def check(self, holds, message, outcome=None):
        if not holds and outcome:
            self.finish(outcome, shown=True)
        need(holds, holds or message())

    def expect(self, target=None, outcome=None, message=None, **wanted):
        def wrong():
            found = self.matches(target, hidden_too="checked" in wanted) if target else None
            for what, value in wanted.items():
                if what not in ("url", "title", "visible", "count"):
                    need(found.count() == 1, f"{found.count()} elements match {target}")
                if not self._fits(found, what, value):
                    return message() if message else f"{target or 'the page'} does not have {what} {value!r}"

        self.settle()
        try:
            self.eventually(lambda: need(not (problem := wrong()), problem))
        except AssertionError:
            problem = wrong()
            self.check(not problem, lambda: problem, outcome)

    def _fits(self, found, what, value):
        match what:
            case "visible":
                need(not value or found.count() < 2, f"{found.count()} elements match")
                return (found.count() > 0) == value
            case "count":
                return found.count() == value
            case "text":
                return fold(found.evaluate(READ, "")) == fold(value)
            case "contains_text":
                return fold(value) in fold(found.evaluate(READ, ""))
            case "value":
                return found.input_value() == value
            case "checked":
                return found.is_checked() == value
            case "title":
                return fold(self.page.title()) == fold(value)
            case "aria":
                expect(found).to_match_aria_snapshot(value, timeout=self.timeout * 1000)
                return True
        got, wanted = urlsplit(self.page.url), urlsplit(value)
        parts = [part for part in ("scheme", "netloc", "query", "fragment") if getattr(wanted, part)] + ["path"]
        return all(unquote(getattr(got, part)).rstrip("/") == unquote(getattr(wanted, part)).rstrip("/") for part in parts)

    def _enough(self, target, least):
        found = self.matches(target)
        if not found.count() and self.interrupt():
            found = self.matches(target)
        need(found.count() >= least, f"{found.count()} elements match {target}")
        return found

    def _unseen(self, found):
        return found.evaluate_all(UNSEEN, self.paging + self.title) if self.paging else range(found.count())

    def extract(self, target, fields=None, every=False, least=1, limit=None):
        def read():
            found = self._enough(target, least)
            need(every or found.count() < 2, f"{found.count()} elements match {target}")
            frame = found.first.element_handle().owner_frame() if found.count() else None
            rows = [
                {name: self._field(frame, one, name, **how) for name, how in fields.items()} if fields else self._field(frame, one, "text")
                for one in found.all()[: None if self.paging else limit]
            ]
            if not every:
                return next(iter(rows), None)
            return [rows[i] for i in self._unseen(found) if i < len(rows)][:limit]

        self.settle()
        return self.eventually(read)

    def _field(self, frame, row, name, target=None, attribute="", pattern=None, kind="string", optional=False):
        found = target.locate(frame, row, hidden=bool(attribute) or "nth" in target.levels[-1])[0] if target else row
        need(found.count() < 2, f"{found.count()} elements match the field {name}")
        value = found.evaluate(READ, attribute) if found.count() else None
        if value is not None and pattern:
            part = re.search(pattern, value, re.MULTILINE | re.ASCII)
            value = part and part[1 if part.re.groups else 0]
        if value is not None and not attribute:
            value = " ".join(value.split())
        if value is None or kind != "string" and value in ("", "-", "–", "—", "N/A"):
            need(optional, f"the field {name} is missing")
            return None
        return value if kind == "string" else read_number(value, whole=kind == "integer")

    def rows(self, target, least=0, limit=None):
        self.settle()
        found = self.eventually(lambda: self._enough(target, least))
        texts = found.evaluate_all(TEXTS)
        return [Row(texts, i, target, self.page) for i in self._unseen(found)][:limit]

    def pages(self, target, title, limit=1000, until=None, **options):
        """Yields once for each page, and clicks the target between them."""

        def content():
            return self.page.url, tuple(frame.locator("html").inner_text() for frame in self.page.frames if frame.url)

        seen, proofs, tab = set(), self.proofs, options.get("tab", "main")
        while True:
            yield
            self._after_loop(self.proofs > proofs)
            self.title = title
            if until and until() or not self.shows(target, tab) or self.find(target).evaluate("e => !!e.closest(':disabled, [aria-disabled=true], .disabled')"):
                return
            seen.add(content())
            need(len(seen) < limit, f"there are more than {limit} pages")
            with self.step(title, **options | {"kind": "neutral"}):
                self.find(target).click()
                self.settle()
                self.eventually(lambda: need(content() not in seen, "the click led to no new page"))

    def _after_loop(self, proves):
        self.shown = not self.owed and (self.shown or proves)

    def loop(self, items, save_as=None, saves=None, proves=False, proves_empty=False, paging=False):
        """Yields the items, and with save_as collects what each pass saves."""
        outer, passes = (self.saved, self.loops, self.paging), []
        self.paging = uuid.uuid4().hex if paging else None
        self.loops = 0 if save_as else self.loops + 1
        earlier, count = outer[0].get(save_as, []) if outer[1] else [], 0
        for count, item in enumerate(items, 1):
            if save_as:
                self.saved = {}
                self.values.update(saves)
            yield item
            if save_as:
                passes.append(self.saved)
                outer[0][save_as] = self.values[save_as] = earlier + passes
        self.saved, self.loops, self.paging = outer
        if proves and (count or proves_empty):
            self.proofs += 1
            self._after_loop(True)
