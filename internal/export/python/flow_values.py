"""Values for the test beside this file: its templates, arithmetic and dates. Numbers are decimal, as money needs."""

import calendar
import json
import re
import string
from datetime import datetime, timedelta, timezone
from decimal import ROUND_HALF_UP, Decimal
from urllib.parse import quote


def need(condition, problem):
    if not condition:
        raise AssertionError(problem)


def is_number(value):
    return isinstance(value, (int, Decimal)) and not isinstance(value, bool)


def holds(value):
    need(isinstance(value, bool), f"{value!r} is neither true nor false")
    return value


def equal(a, b):
    mixed = is_number(a) and isinstance(b, str) or is_number(b) and isinstance(a, str)
    need(not mixed, f"{a!r} and {b!r} compare text with a number")
    return a == b and isinstance(a, bool) == isinstance(b, bool)


def elements(value):
    need(isinstance(value, (list, dict)), f"{value!r} is not a list")
    return list(value)


def among(value, values):
    return any(equal(value, one) for one in elements(values))


def index(value, key):
    need(isinstance(value, dict) or isinstance(value, list) and key >= 0 and key == int(key), f"{value!r} has no item {key!r}")
    return value[key if isinstance(value, dict) else int(key)]


def exact(value):
    need(is_number(value), f"{value!r} is not a number; an input is text until number() converts it")
    return Decimal(value)


def number(value):
    if isinstance(value, str):
        need(re.fullmatch(r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)", value.strip()), f"{value!r} is not a number")
        return Decimal(value.strip())
    return exact(value)


def times(a, b):
    return exact(a) * exact(b)


def divide(a, b):
    return Decimal(repr(float(exact(a) / exact(b))))


def remainder(a, b):
    return exact(a) % exact(b)


def rounded(value, places=0):
    return exact(value).quantize(Decimal(1).scaleb(-int(places)), ROUND_HALF_UP) + 0


def fixed(value, places):
    return f"{rounded(value, places):f}"


def substring(value, start, end=None):
    end = len(value) if end is None else end
    need(isinstance(value, str) and 0 <= start <= end <= len(value), f"{value!r} has no characters {start} to {end}")
    return value[int(start) : int(end)]


def split(value, separator):
    return value.split(separator) if separator else list(value)


def join(values, separator=""):
    return separator.join(elements(values))


def contains(value, part):
    return str.__contains__(value, part)


def matches(value, pattern):
    return re.search(pattern, value, re.ASCII) is not None


def upper_ascii(value):
    return value.encode().upper().decode()


def lower_ascii(value):
    return value.encode().lower().decode()


def parse_date(value):
    need(re.match(r"\d{4}-\d\d(-\d\d(T.+)?)?$", value), f"{value!r} is not a date such as 2026-11-30")
    date = datetime.fromisoformat(value + "-01" if len(value) == 7 else value)
    return date if date.tzinfo else date.replace(tzinfo=timezone.utc)


def add_days(date, days):
    return date + timedelta(days=int(days))


def add_months(date, months):
    year, month = divmod(date.year * 12 + date.month - 1 + int(months), 12)
    return date.replace(year=year, month=month + 1, day=min(date.day, calendar.monthrange(year, month + 1)[1]))


def format_date(date, pattern):
    codes = {"YYYY": "%Y", "YY": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "DD": "%d", "dddd": "%A", "ddd": "%a", "HH": "%H", "hh": "%I", "mm": "%M", "ss": "%S", "A": "%p"}
    parts = {name: date.strftime(code) for name, code in codes.items()}
    parts.update(M=str(date.month), D=str(date.day), h=str(date.hour % 12 or 12), Z=date.isoformat()[-6:], T="T")

    def part(found):
        need(found[1] is not None or found[0] in parts, f"{found[0]!r} means nothing in a date's pattern")
        return parts[found[0]] if found[1] is None else found[1]

    return re.sub(r"\[([^\]]*)\]|([A-Za-z])\2*", part, pattern)


def to_json(value):
    def plain(one):
        if isinstance(one, datetime):
            return show(one)
        return int(one) if one == int(one) else float(one)

    return json.dumps(value, default=plain, ensure_ascii=False, separators=(",", ":"), sort_keys=True)


def show(value):
    need(value is not None, "a value in a template is null")
    if isinstance(value, datetime):
        return value.isoformat(timespec="seconds").replace("+00:00", "Z")
    if is_number(value):
        return f"{Decimal(value).normalize() + 0:f}"
    return value if isinstance(value, str) else to_json(value)


def _fill(template, values, place):
    """Puts each value in the place of a {}, as place(text so far, value, literal text after it) writes it."""
    literals = [""]
    for literal, hole, _, _ in string.Formatter().parse(template):
        literals[-1] += literal
        if hole is not None:
            literals.append("")
    out = literals[0]
    for value, after in zip(values, literals[1:], strict=True):
        out += place(out, show(value), after) + after
    return out


def text(template, *values):
    return _fill(template, values, lambda before, value, after: value)


def filled(value):
    need(show(value).strip(), "a value is empty, so its target would match too much")
    return value


def regex(template, *values):
    return _fill(template, values, lambda before, value, after: f"(?:{re.escape(value)})")


def css(template, *values):
    def place(before, value, after):
        if re.search(r"(?i):nth-[a-z-]+\([-+n0-9\s]*$", before):
            need(re.fullmatch("[0-9]+", value), f"{value!r} is not a whole number")
            return value
        return "".join(c if c.isalpha() else f"\\{ord(c):x} " for c in value)

    return _fill(template, values, place)


def address(template, *values):
    def place(before, value, after):
        if not before:
            based = "#" in value or "?" in value and after[:1] not in "&#"
            need(value.strip() and not (after and based), f"{value!r} cannot start an address")
            return value.strip().rstrip("/") if after.startswith("/") else value.strip()
        if host := re.fullmatch(r"(?:[A-Za-z][A-Za-z0-9+.-]*:)?//([^/\\?#]*)", before):
            if host[1] and value.startswith("/") and after[:1] in "/?#":
                return quote(value)
            if host[1].endswith(":"):
                allowed = "[0-9]+"
            elif not host[1] or host[1].endswith("."):
                allowed = r"[\w.-]+" + ("(:[0-9]+)?" if not host[1] else "")
            else:
                allowed = r"[\w-]+" if after else "(?!)"
            need(re.fullmatch(allowed, value), f"{value!r} cannot be part of a host")
            return value
        if not re.search("[?#]", before) and after[:1] in "/\\?#.":
            need(before.rsplit("/", 1)[-1] + value not in ("", ".", ".."), f"{value!r} would lead to another path")
        return quote(value, safe="")

    return _fill(template, values, place)


def read_number(shown, whole):
    """Reads the forms of a number that have only one reading, such as -$1,234.50."""
    bare = re.sub(r"^(-?)[$£€¥₹] ?| ?[€%]$", r"\1", shown)
    plain = re.fullmatch(r"-?([0-9]+(\.[0-9]+)?|[0-9]{1,3}(,[0-9]{3})+\.[0-9]+)", bare)
    need(plain and not re.fullmatch(r"-?[1-9][0-9]{0,2}\.[0-9]{3}", bare), f"{shown!r} is not a number with only one reading")
    value = Decimal(bare.replace(",", ""))
    need(not whole or value == int(value), f"{shown!r} is not a whole number")
    return value
