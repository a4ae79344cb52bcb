"""The browser for the test beside this file: tabs, waiting, and the actions that take more than one call of Playwright."""

import hashlib
import re
import time
from decimal import Decimal
from pathlib import Path
from urllib.parse import urljoin

from flow_targets import wanted
from flow_values import need, show
from playwright.sync_api import Error, expect

# Counts the short timers that are due. One that timers keep setting again is a ticker, and is left out.
TIMERS = """(() => {
  const [set, clear, due] = [setTimeout, clearTimeout, new Set()];
  let depth = 0;
  window.setTimeout = (run, delay, ...rest) => {
    if (typeof run !== 'function') return set(run, delay, ...rest);
    const own = depth + 1;
    const id = set(() => { due.delete(id); depth = own; try { run.apply(window, rest); } finally { depth = 0; } }, delay);
    if (!(delay > 1200) && own <= 3) due.add(id);
    return id;
  };
  window.clearTimeout = (id) => { due.delete(id); clear(id); };
  window.flowShape = () => document.readyState === 'complete' && !due.size ? document.getElementsByTagName('*').length : null;
})()"""
COVERED = """(element) => {
  element.scrollIntoViewIfNeeded();
  const box = element.getBoundingClientRect();
  return element.disabled || !element.contains(element.getRootNode().elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
}"""
SETTLE_SECONDS = 10
POLL_MILLISECONDS = 40


def fold(text):
    return " ".join(text.split()).lower()


def same_value(shown, typed):
    """Punctuation, spacing and case may differ, but an amount may not."""
    amounts = [re.fullmatch(r"[$£€ ]*(-?[0-9]+(\.[0-9]+)?)[€% ]*", text.replace(",", "")) for text in (shown, typed)]
    if all(amounts):
        return Decimal(amounts[0][1]) == Decimal(amounts[1][1])
    return re.sub(r"[\W_]", "", shown).lower() == re.sub(r"[\W_]", "", typed).lower()


class Browser:
    def __init__(self, context, folder):
        self.context, self.folder = context, folder
        self.requests, self.downloads, self.arrived, self.surprises = {}, {}, [], []
        self.dialog, self.timeout = None, 30
        context.add_init_script(TIMERS)
        context.on("request", self._began)
        context.on("requestfinished", lambda request: self.requests.pop(request, None))
        context.on("requestfailed", lambda request: self.requests.pop(request, None))
        context.on("dialog", self._answer)
        context.on("page", lambda page: page.on("download", lambda download: self.arrived.append(download)))
        self.page = context.new_page()
        self.tabs = {"main": self.page}

    def _began(self, request):
        if request.resource_type in ("document", "xhr", "fetch", "script"):
            self.requests[request] = time.monotonic()

    def _answer(self, dialog):
        if dialog.type == "alert":
            return dialog.accept()
        answer, self.dialog = self.dialog, None
        if answer is None:
            self.surprises.append(dialog.message)
        return dialog.accept(answer.get("text", dialog.default_value)) if answer and answer["accept"] else dialog.dismiss()

    def pause(self):
        """Lets Playwright deliver its events."""
        try:
            self.context.pages[0].wait_for_timeout(POLL_MILLISECONDS)
        except Error:
            pass  # The tab closed meanwhile.

    def settle(self):
        """Waits until the page has loaded, its requests and short timers are done, and its structure is still."""
        deadline, before = time.monotonic() + SETTLE_SECONDS, None
        while time.monotonic() < deadline and not self.page.is_closed():
            try:
                shape = [frame.evaluate("window.flowShape ? flowShape() : 0") for frame in self.page.frames if frame.url]
            except Error:
                shape = [None]  # The page is being replaced.
            busy = None in shape or any(time.monotonic() - began < SETTLE_SECONDS for began in self.requests.values())
            if not busy and shape == before:
                return
            before = None if busy else shape
            self.pause()

    def goto(self, address):
        address = urljoin(self.page.url, address) if address.startswith("/") else address
        need(re.match("(?i)https?://", address), f"{address!r} is not an http or https address")
        self.page.goto(address)

    def new_tab(self, address=None):
        self.page = self.context.new_page()
        if address:
            self.goto(address)

    def scroll(self, target=None, left=0, top=None, to=None):
        """Scrolls the target or the page: to a position, until something shows, or else to the end."""
        area = self.find(target) if target else self.page.locator("html")
        area.scroll_into_view_if_needed()

        def further():
            if not self.matches(to).count():
                area.evaluate("area => area.scrollBy(0, area.clientHeight * 0.8)")
                self.settle()
            need(self.matches(to).count(), f"{to} did not show")

        if to:
            self.eventually(further)
            self.find(to).scroll_into_view_if_needed()
        else:
            area.evaluate("(area, [left, top]) => area.scrollTo(left, top ?? area.scrollHeight)", [left, top])

    def fill(self, target, value):
        field = self.find(target)
        if field.evaluate("(field) => field.localName") == "select":
            self.select(target, value)
            return

        def kept():
            return all(same_value(one, value) for one in field.evaluate_all("all => all.map((field) => field.value ?? field.innerText)"))

        field.fill(value)
        if not kept() and not re.search(r"[\r\n]", value):
            # A mask may take only keys. A line break is never typed, since Enter could send the form.
            field.clear()
            field.press_sequentially(value)
        need(kept(), "the field did not keep its value")

    def select(self, target, *values):
        control = self.find(target, hidden_too=True)
        if not control.evaluate("control => control.localName === 'select'"):
            frame = control.element_handle().owner_frame()
            for value in values:
                option = frame.get_by_role("option", name=wanted(value, None))
                if not option.count():
                    control.click()
                option.click()
            return

        def places():
            options = control.evaluate("control => [...control.options].map((option) => [option.label, option.value])")
            chosen = []
            for value in values:
                fits = [i for i, one in enumerate(options) if fold(one[0]) == fold(value)] or [i for i, one in enumerate(options) if one[1] == value]
                need(len(fits) == 1, f"{len(fits)} options match {value!r}")
                chosen += fits
            return chosen

        control.select_option(index=self.eventually(places), force=not control.is_visible())

    def set_checked(self, target, checked):
        box = self.find(target, hidden_too=True)
        if box.is_checked() != checked:
            label = box.evaluate_handle("box => box.labels?.[0]").as_element()
            drawn = label and box.evaluate("box => !box.checkVisibility({ opacityProperty: true }) || box.offsetWidth < 2")
            (label if drawn else box).click()
            expect(box).to_be_checked(checked=checked, timeout=self.timeout * 1000)

    def upload(self, target, *files):
        """Each file is a download of this test, or an input that holds a path."""
        saved = {show(file): file["name"] for file in self.values.values() if isinstance(file, dict) and "sha256" in file}
        paths = [self.downloads.get(saved.get(file, file), file) for file in files]
        need(all(isinstance(path, Path) or path in self.inputs.values() for path in paths), "only an input or a download can be uploaded")
        control = self.find(target, hidden_too=True)
        if control.evaluate("control => control.type === 'file'"):
            return control.set_input_files(paths)
        with self.page.expect_file_chooser() as chooser:
            control.click()
        chooser.value.set_files(paths)

    def download(self, target=None, address=None, name=None):
        self.arrived.clear()
        if target:
            self.find(target).click()
            self.eventually(lambda: need(self.arrived, "no download began"), interruptible=False)
            own, body = self.arrived[0].suggested_filename, Path(self.arrived[0].path()).read_bytes()
        else:
            response = self.context.request.get(urljoin(self.page.url, address))
            need(response.ok, f"the file was answered with HTTP {response.status}")
            given = re.search(r'filename="?([^";]+)', response.headers.get("content-disposition", ""))
            own, body = given[1] if given else response.url.split("?")[0].rsplit("/", 1)[-1], response.body()
        first = path = self.folder / "files" / (re.sub(r'[\x00-\x1f/\\:*?"<>|]', "_", show(name or own)).strip(". ") or "download")
        while path.name in self.downloads:
            path = first.with_stem(f"{path.stem}-2")
        need(body, f"{path.name} is empty")
        is_page = re.match(rb"(?i)\s*<(!doctype html|html)", body)
        need(not is_page or path.suffix in (".html", ".htm"), f"{path.name} is a web page")
        need(path.suffix != ".pdf" or b"%PDF-" in body[:1024], f"{path.name} is not a PDF")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(body)
        self.downloads[path.name] = path
        return {"name": path.name, "size": len(body), "sha256": hashlib.sha256(body).hexdigest()}

    def matches(self, target, hidden_too=False):
        for one in (target, *target.alternatives):
            found, _ = one.locate(self.page.main_frame)
            if hidden_too and not found.count():
                found, _ = one.locate(self.page.main_frame, hidden=True)
            if found.count():
                break
        return found

    def find(self, target, hidden_too=False):
        """Waits for the target's only match, and returns it as a Playwright locator."""

        def only():
            found = self.matches(target, hidden_too)
            need(found.count() == 1, f"{found.count()} elements match {target}")
            return found

        found = self.eventually(only)
        return self.eventually(only) if self.interrupts and found.evaluate(COVERED) and self.interrupt() else found

    def shows(self, target, tab="main", hidden_too=False):
        self.page = self.tabs[tab]
        self.settle()
        return bool(self.matches(target, hidden_too).count() or self.interrupt() and self.matches(target, hidden_too).count())

    def eventually(self, attempt, interruptible=True):
        """Repeats something that only reads until it succeeds, or the step's time is up."""
        deadline = time.monotonic() + self.timeout
        while True:
            try:
                return attempt()
            except (AssertionError, Error):
                if interruptible and self.interrupt():
                    deadline = time.monotonic() + self.timeout
                elif time.monotonic() > deadline:
                    raise
            self.pause()
