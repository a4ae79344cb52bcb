"""Targets for the test beside this file, as Playwright locators. More than one visible match is never "the first"."""

import json
import re
import uuid

from flow_values import need

# A selector engine. Playwright's has_text runs the cells of a row together, and so cannot match whole words.
ENGINE = r"""({
  queryAll(root, body) {
    const { pin, words, alone } = JSON.parse(decodeURIComponent(body.replace(/../g, '%$&')));
    if (pin) return [window.flowPins?.[pin]].filter((element) => element?.isConnected);
    if (!words) return root.checkVisibility() || getComputedStyle(root).display === 'contents' ? [root] : [];
    const lower = (text) => text.replace(/\s+/g, ' ').trim().toLowerCase().normalize();
    const [all, part] = [lower(root.innerText ?? root.textContent), lower(words)];
    const word = /[\p{Script=Latin}\p{Script=Cyrillic}\p{Script=Greek}\p{N}]/u;
    const ends = (edge, next = '', beyond = '') => !word.test(edge) ||
      !(word.test(next) || /^\d[.,]\d$/.test(edge + next + beyond) || (alone && /[-_./@'’]/.test(next) && word.test(beyond)));
    for (let at = all.indexOf(part); at >= 0; at = all.indexOf(part, at + 1)) {
      const end = at + part.length;
      if (ends(part[0], all[at - 1], all[at - 2]) && ends(part.at(-1), all[end], all[end + 1])) return [root];
    }
    return [];
  },
  query(root, body) { return this.queryAll(root, body)[0] ?? null; },
})"""

TEXTS = r"all => all.map((element) => (element.innerText ?? element.textContent).replace(/\s+/g, ' ').trim())"


def _engine(**question):
    return "flow=" + json.dumps(question).encode().hex()


def _pattern(source, flags=0):
    # Playwright writes a pattern between slashes.
    return re.compile(re.sub(r"\\.|/", lambda found: r"\/" if found[0] == "/" else found[0], source), flags)


def wanted(text, match):
    if match == "regex":
        flags = re.match(r"\(\?[ims]+\)", text)
        return _pattern(text[flags.end() :], re.compile(flags[0]).flags & ~re.UNICODE) if flags else _pattern(text)
    return text if match else _pattern(r"^\s*" + r"\s+".join(map(re.escape, text.split())) + r"\s*$", re.IGNORECASE)


def _search(scope, level, hidden):
    match = level.get("match")
    exact = match == "exact"
    if "role" in level:
        name = wanted(level["name"], match) if "name" in level else None
        return scope.get_by_role(level["role"], name=name, exact=exact, include_hidden=hidden)
    if "test_id" in level:
        return scope.get_by_test_id(wanted(level["test_id"], match if match == "regex" else "exact"))
    for kind in ("css", "xpath"):
        if kind in level:
            return scope.locator(f"{kind}={level[kind]}")
    kind = next(kind for kind in ("label", "text", "placeholder", "alt_text", "title") if kind in level)
    return getattr(scope, "get_by_" + kind)(wanted(level[kind], match), exact=exact)


class Target:
    """A path of levels, outermost first. One that is an iframe is entered."""

    def __init__(self, levels=(), alternatives=()):
        self.levels, self.alternatives = levels, alternatives

    def by(self, **level):
        return Target((*self.levels, level))

    def otherwise(self, *alternatives):
        return Target(self.levels, alternatives)

    def __str__(self):
        return " > ".join(" ".join(f"{key}={value!r}" for key, value in level.items()) for level in self.levels)

    def locate(self, frame, scope=None, hidden=False):
        """Returns the matches as they are now, and the frame that holds them."""
        scope = scope or frame
        for i, level in enumerate(self.levels):
            last = i == len(self.levels) - 1

            def showing(found, last=last):
                if last:
                    return found if hidden else found.filter(visible=True)
                return found.locator(_engine())

            if "ref" in level:
                found, frame = level["ref"].locate()
            else:
                found = _search(scope, level, hidden and last)
            match, words = level.get("match"), level.get("has_text")
            # Under Playwright's rules, nth counts hidden matches too.
            found = found if match else showing(found)
            if words and match:
                found = found.filter(has_text=wanted(words, match))
            elif words:
                holding = _engine(words=words, alone=found.locator(_engine(words=words, alone=True)).count() > 0)
                found = found.locator(holding)
                if "role" in level:
                    found = found.filter(has_not=_search(frame, level, False).locator(holding))
            if "nth" in level:
                count = found.count()
                # A place before the first becomes one past the last, which matches nothing.
                found = found.nth(level["nth"] if level["nth"] >= 0 else level["nth"] + count if -level["nth"] <= count else count)
            scope = found = showing(found) if match else found
            if not last and found.evaluate_all("all => all.length > 0 && all.every((element) => element.matches('iframe, frame'))"):
                need(found.count() == 1, f"several frames match {self}")
                scope = frame = found.element_handle().content_frame()
        return scope, frame


by = Target().by


class Row(str):
    """The current element of a loop. As a value it is its text, by which it is found again after the page has changed."""

    def __new__(cls, texts, place, target, page):
        row = super().__new__(cls, texts[place])
        row.texts, row.place, row.target, row.page, row.frame, row.pin = texts, place, target, page, page.main_frame, uuid.uuid4().hex
        return row

    def locate(self):
        if self.frame.is_detached() or not self.frame.locator(_engine(pin=self.pin)).count():
            found, self.frame = self.target.locate(self.page.main_frame)
            texts = found.evaluate_all(TEXTS)
            places = [self.place] if texts == self.texts else [i for i, text in enumerate(texts) if text == self]
            need(len(places) < 2, f"several rows say {self!r}, and cannot be told apart")
            if places:
                found.nth(places[0]).evaluate("(element, pin) => { (window.flowPins ??= {})[pin] = element; }", self.pin)
        return self.frame.locator(_engine(pin=self.pin)), self.frame
