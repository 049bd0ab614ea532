"""Works out what a column holds from the shapes of all its values: 12,50 has the shape 99,99."""

import re
import unicodedata
from collections import Counter

TO_SHAPE = str.maketrans("012345678", "9" * 9)
SEPARATOR = "\x1f"
MOST_SHAPES = 2000
BLANKS = {"", "-", "--", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "k.a."}
ERRORS = {"#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#WERT!", "#NV"}
ERROR_SHAPES = {error.translate(TO_SHAPE): error for error in ERRORS}
FULL_WIDTH = re.compile("[\uff01-\uff5e\uffe5]")
UNIT = r"\s*(?:[€$£¥%]|EUR|USD|GBP|CHF)?\s*"
SPACED = r"9{1,3}(?:['’\s]999)+"
NUMBERS = {
    mark: re.compile(
        rf"[-+−(]?{UNIT}[-−]?(?=\W?9)(?:9*|9{{1,3}}(?:[{group}]99)*(?:[{group}]999)+|{SPACED})"
        rf"(?:[{mark}]9*)?(?:[eE][-+]?9+)?{UNIT}[-)]?"
    )
    for mark, group in (".,", ",.")
}
PLAIN_NUMBER = re.compile(r"[-+]?9*[.,]?9*([eE][-+]?9+)?")
DATE = re.compile(r"(9999|99?)([-./])99?\2(9999|99?)(?:([ T])99?:99(:99)?(\.9+)?(.*))?")
WORDED_DATE = re.compile(r"(99?\.?[ -][^\W\d]{3,9}\.?[ -]|[^\W\d]{3,9}\.? 99?,? )(9999|99)\b.*")
SERIAL_DATE = re.compile(r"9{5}([.,]9+)?")
DATE_NAME = re.compile(r"dat[aeu]|day|fecha|time|month|created|日", re.I)
EVIDENCE = {
    "padded": re.compile(f"[ \xa0]{SEPARATOR}"),
    "unseen forms": re.compile("[\xa0\u202f\u0300-\u036f\u1160-\u11ff\u3099\u309a]"),
    "leading zeros": re.compile(rf"{SEPARATOR}0\d+{SEPARATOR}"),
    "day first": re.compile(rf"{SEPARATOR}(1[3-9]|2\d|3[01])[-./]\d\d?[-./]"),
    "month first": re.compile(rf"{SEPARATOR}\d\d?[-./](1[3-9]|2\d|3[01])[-./]"),
}


class Column:
    def __init__(self, name):
        self.name = name
        self.shapes = Counter()
        self.examples = []
        self.evidence = set()

    def add(self, values):
        """Takes a batch as one string, which keeps the work on each value inside C."""
        if len(self.shapes) > MOST_SHAPES:
            return
        if len(self.examples) < 3:
            self.examples = list(dict.fromkeys(filter(None, [*self.examples, *values])))[:3]
        text = SEPARATOR.join(values)
        if FULL_WIDTH.search(text):
            self.evidence.add("full width")
            text = FULL_WIDTH.sub(lambda wide: unicodedata.normalize("NFKC", wide[0]), text)
        self.shapes.update(text.translate(TO_SHAPE).split(SEPARATOR))
        text = SEPARATOR + text + SEPARATOR
        self.evidence.update(name for name, sign in EVIDENCE.items() if sign.search(text))

    def blanks(self):
        """With a spreadsheet's errors, which stand for no value either."""
        return {
            shape: n
            for shape, n in self.shapes.items()
            if shape.strip().lower() in BLANKS or shape in ERROR_SHAPES
        }

    def misfits(self, *patterns):
        """The shapes that are not blank and match no pattern, with their counts."""
        blanks = self.blanks()
        return {
            shape: n
            for shape, n in self.shapes.items()
            if shape not in blanks and not any(p.fullmatch(shape.strip()) for p in patterns)
        }

    def mostly(self, *patterns):
        return sum(self.misfits(*patterns).values()) < sum(self.misfits().values()) * 0.3

    def kind(self):
        if not self.misfits():
            return "empty"
        if self.mostly(DATE):
            return "date"
        if len(self.shapes) > MOST_SHAPES or not self.mostly(*NUMBERS.values()):
            return "text"
        is_digits = self.mostly(re.compile("9+"))
        is_long = any(shape.count("9") > 15 for shape in self.shapes)
        is_code = is_digits and (is_long or "leading zeros" in self.evidence)
        return "identifier" if is_code else "number"

    def spellings(self):
        """Groups of values that are one label to a reader, and several to groupby."""
        groups = {}
        for shape in self.shapes:
            key = " ".join(unicodedata.normalize("NFKC", shape).casefold().split()).rstrip(".")
            label = unicodedata.normalize("NFC", shape.strip()).replace("\xa0", " ")
            if key and "9" not in key:
                groups.setdefault(key, set()).add(label)
        return [sorted(group) for group in groups.values() if len(group) > 1]

    def hides_dates(self):
        is_serial = DATE_NAME.search(self.name) and self.mostly(SERIAL_DATE)
        return is_serial or self.mostly(WORDED_DATE)

    def decimal_mark(self):
        """The mark that reads more values. None if both read as many, as with 1.234 alone."""
        dot, comma = (sum(self.misfits(NUMBERS[mark]).values()) for mark in ".,")
        return None if dot == comma else "." if dot < comma else ","

    def holds(self, character):
        return any(character in shape and "9" in shape for shape in self.shapes)

    def is_plain(self, mark):
        """True if pandas reads every value by itself, given the decimal mark."""
        is_grouped = self.holds("," if mark == "." else ".")
        return not (is_grouped or self.misfits(PLAIN_NUMBER) or "full width" in self.evidence)

    def date_format(self):
        """The commonest format, and a doubt about it if there is one."""
        matches = [DATE.fullmatch(shape.strip()) for shape, _ in self.shapes.most_common()]
        forms = [match.groups() for match in matches if match]
        first, between, last, gap, seconds, fraction, zone = forms[0]
        year = "%Y" if last == "9999" else "%y"
        orders = self.evidence & {"day first", "month first"}
        doubt = None
        if first == "9999":
            parts = ["%Y", "%m", "%d"]
        else:
            parts = ["%m", "%d", year] if orders == {"month first"} else ["%d", "%m", year]
            if len(orders) == 2:
                doubt = "has both day-first and month-first dates"
            elif not orders and between != ".":
                doubt = "is ambiguous: day first is assumed, but no value rules out month first"
        if len({(form[0] == "9999", form[1], form[3], form[4]) for form in forms}) > 1:
            doubt = "mixes several date formats"
        text = between.join(parts)
        if gap:
            is_twelve_hour = zone.strip().upper() in ("AM", "PM")
            text += gap + ("%I:%M" if is_twelve_hour else "%H:%M")
            text += (":%S" if seconds else "") + (".%f" if fraction else "")
            text += zone[:-2] + "%p" if is_twelve_hour else "%z" if zone else ""
        return text, doubt
