"""Reports how a CSV or TSV file of any size is written, and how to load it with pandas."""

import argparse
import csv
import gc
import re
import sys
from itertools import islice

from table_columns import DATE, ERROR_SHAPES, NUMBERS, Column
from table_layout import (
    SAMPLE_CHARS,
    VALUE,
    are_units,
    filled,
    find_delimiter,
    find_table,
    first_rows,
    rows_of,
    usual_width,
)

BATCH_ROWS = 20_000
MOST_LISTED = 5
TOTAL = re.compile(r"(grand |sub)?(totals?|sum|summe|gesamt\w*|totale|totaal|合计|合計|итого)\W*$", re.I)
HIDDEN_DATES = {
    "number": 'spreadsheet serials: pd.to_datetime(values, unit="D", origin="1899-12-30")',
    "text": "words, which sort wrongly until they are converted",
}
TIDY = '{}.str.strip().str.normalize("NFC").str.replace("[\\xa0\\u202f]", " ", regex=True)'
TO_NUMBER = '''def to_number(text, decimal):
    negative = text.str.contains(r"(?<![eE])[-−(]", na=False)
    digits = text.str.replace(r"[A-Z]{3}|[\\s€$£¥%'’()−]|(?<![eE])-", "", regex=True)
    digits = digits.str.replace("." if decimal == "," else ",", "", regex=False)
    number = pd.to_numeric(digits.str.replace(",", ".", regex=False))
    return number.mask(negative, -number)
'''


class Table:
    def __init__(self, path, encoding, delimiter=None, header_line=None):
        self.path = path
        self.encoding = encoding.replace("windows-874", "cp874")
        with self.open() as file:
            sample = file.read(SAMPLE_CHARS).lstrip("\ufeff")
        if sample.count("\0") > len(sample) / 8:
            raise UnicodeError
        if not sample.strip():
            raise ValueError("it is empty")
        self.delimiter = delimiter or find_delimiter(sample)
        rows = first_rows(sample, self.delimiter)
        self.start, self.has_header = find_table(rows)
        if header_line is not None:
            self.start, self.has_header = max(header_line - 1, 0), header_line > 0
        self.titles = [" ".join(filled(row)) for row in rows[: self.start] if filled(row)]
        self.width = max(usual_width(rows[self.start :])[0], len(rows[self.start]))
        self.columns = self.name_columns(rows[self.start] if self.has_header else [])
        self.count = self.blank_count = self.ragged_count = 0
        self.ragged, self.totals = [], []
        self.first_row = self.start + self.has_header
        below = rows[self.first_row : self.first_row + 2]
        self.units = filled(below[0]) if self.has_header and len(below) == 2 and are_units(*below) else []
        self.first_row += bool(self.units)
        self.skipped = list(range(self.first_row))

    def open(self):
        return open(self.path, encoding=self.encoding, newline="")

    def name_columns(self, header):
        names = []
        for index in range(self.width):
            name = " ".join(header[index].split()) if index < len(header) else ""
            names.append(name if name and name not in names else f"{name or 'column'}_{index + 1}")
        return [Column(name) for name in names]

    def scan(self):
        with self.open() as file:
            rows = self.whole_rows(rows_of(file, self.delimiter))
            for batch in iter(lambda: list(islice(rows, BATCH_ROWS)), []):
                self.count += len(batch)
                for column, values in zip(self.columns, zip(*batch)):
                    column.add(values)

    def whole_rows(self, reader):
        for index, row in islice(enumerate(reader), self.first_row, None):
            label = row[0] if row and row[0] else next(iter(filled(row)), None)
            if label is None:
                self.blank_count += 1
            elif TOTAL.match(label) and self.is_total(row):
                self.skipped.append(index)
                self.note(self.totals, reader, row)
            elif len(row) != self.width:
                self.ragged_count += 1
                if len(row) == 1:  # A remark under the table, which pandas would take for a row.
                    self.skipped.append(index)
                self.note(self.ragged, reader, row)
            else:
                yield row

    def is_total(self, row):
        """A firm may be called Total too, but its row is full, and has more than sums."""
        _, *cells = filled(row)
        is_sums = all(VALUE.fullmatch(cell) and not re.search(r"\d[-/]\d", cell) for cell in cells)
        return is_sums or len(cells) + 1 < self.width

    def note(self, notes, reader, row):
        if len(notes) < MOST_LISTED:
            notes.append(f"line {reader.line_num}: {self.delimiter.join(row)[:160]}")


class Report:
    def __init__(self, table, decimal=None):
        self.table = table
        self.checks, self.conversions, self.as_text = [], [], []
        marks = [column.decimal_mark() for column in table.columns if column.kind() == "number"]
        self.known_mark = decimal or max(".,", key=marks.count) if decimal or any(marks) else None
        self.mark = self.known_mark or ("," if table.delimiter == ";" else ".")
        self.descriptions = [self.describe(column) for column in table.columns]

    def describe(self, column):
        kind = column.kind()
        if kind == "number":
            self.plan_number(column)
        else:
            self.as_text.append(column.name)
        if kind == "date":
            self.plan_date(column)
        elif kind != "number" and column.evidence & {"padded", "unseen forms"}:
            self.convert(column, TIDY)
        for group in column.spellings()[:MOST_LISTED] if kind == "text" else []:
            self.checks.append(f"{column.name} spells one value in several ways: {group}")
        if kind in HIDDEN_DATES and column.hides_dates():
            self.checks.append(f"{column.name} may hold dates, as {HIDDEN_DATES[kind]}")
        blanks = sum(column.blanks().values())
        errors = [ERROR_SHAPES[shape] for shape in column.blanks() if shape in ERROR_SHAPES]
        if errors and kind != "text":
            self.checks.append(f"{column.name} holds {', '.join(errors)}, loaded as blank")
        examples = ", ".join(repr(value[:40]) for value in column.examples)
        counted = f", {blanks:,} blank" if blanks and kind != "text" else ""
        return f"{column.name}: {kind}{counted}; {examples}"

    def plan_number(self, column):
        mark = column.decimal_mark() or self.mark
        if not column.decimal_mark() and (column.holds(".") or column.holds(",")):
            basis = "as in the rest of the file" if self.known_mark else "on no evidence"
            self.checks.append(f"{column.name} is ambiguous: {mark!r} is taken as decimal, {basis}")
        self.check_misfits(column, NUMBERS[mark])
        if mark != self.mark or not column.is_plain(mark):
            self.as_text.append(column.name)
            self.convert(column, f"to_number({{}}, {mark!r})")

    def plan_date(self, column):
        date_format, doubt = column.date_format()
        if doubt:
            self.checks.append(f"{column.name} {doubt}")
        self.check_misfits(column, DATE)
        self.convert(column, f"pd.to_datetime({{}}.str.strip(), format={date_format!r})")

    def convert(self, column, template):
        series = f"df[{column.name!r}]"
        is_wide = "full width" in column.evidence and column.kind() != "text"
        narrow = series + ('.str.normalize("NFKC")' if is_wide else "")
        self.conversions.append(f"{series} = {template.format(narrow)}")

    def check_misfits(self, column, pattern):
        misfits = list(column.misfits(pattern).items())[:MOST_LISTED]
        if misfits:
            listed = ", ".join(f"{shape[:40]!r} ({n:,} times)" for shape, n in misfits)
            self.checks.append(f"{column.name} also holds, with 9 for any digit: {listed}")

    def loading_code(self):
        table = self.table
        # "NA" is a blank among numbers, but Namibia among country codes.
        typed = [column for column in table.columns if column.kind() in ("number", "date")]
        blanks = {column.name: [""] for column in table.columns}
        for column in typed:
            blanks[column.name] += [ERROR_SHAPES.get(shape, shape) for shape in column.blanks() if shape]
        options = {
            "encoding": table.encoding,
            "sep": table.delimiter,
            "skipinitialspace": True,
            "skiprows": table.skipped,
            "names": [column.name for column in table.columns],
            "index_col": False,
            "decimal": self.mark,
            "dtype": dict.fromkeys(self.as_text, "str"),
            "keep_default_na": False,
            "na_values": blanks,
        }
        lines = ["import pandas as pd", ""]
        if any("to_number(" in line for line in self.conversions):
            lines.append(TO_NUMBER)
        lines += ["options = dict(", *(f"    {k}={v!r}," for k, v in options.items()), ")"]
        lines.append(f"df = pd.read_csv({table.path!r}, **options).dropna(how='all')")
        if table.columns[-1].name == f"column_{table.width}" and table.columns[-1].kind() == "empty":
            lines.append("df = df.iloc[:, :-1]  # Each line ends with a delimiter.")
        return lines + self.conversions

    def lines(self):
        table = self.table
        checks = self.checks + [f"Left out as a total row, {row}" for row in table.totals]
        if table.units:
            checks.append(f"Left out as a row of units, below the header: {', '.join(table.units)}")
        if table.ragged:
            checks.append(f"Rows without {table.width} cells, not counted: {table.ragged_count:,}")
            checks += table.ragged
        yield f"Rows: {table.count:,}, and {table.blank_count:,} blank"
        yield f"Encoding: {table.encoding}; delimiter: {table.delimiter!r}; decimal: {self.mark!r}"
        yield f"Header: {f'row {table.start + 1}' if table.has_header else 'none'}"
        yield from (f"Above the table: {title[:160]}" for title in table.titles[:MOST_LISTED])
        yield from ["", "Columns:", *(f"- {line}" for line in self.descriptions)]
        yield from ["", "Check:", *(f"- {line}" for line in checks or ["Nothing stands out"])]
        yield from ["", "Load:", *self.loading_code()]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path")
    parser.add_argument("--encoding", default="utf-8", help="as ReadFile names it")
    parser.add_argument("--delimiter", type=lambda text: text.replace("\\t", "\t"))
    parser.add_argument("--header-line", type=int, help="counted from 1; 0 for no header")
    parser.add_argument("--decimal", choices=[".", ","])
    given = parser.parse_args()
    sys.stdout.reconfigure(encoding="utf-8")
    csv.field_size_limit(1 << 24)
    gc.disable()  # Rows form no cycles, and collecting millions of them doubles the time.
    try:
        table = Table(given.path, given.encoding, given.delimiter, given.header_line)
        table.scan()
    except UnicodeError:
        advice = "ReadFile names its encoding or format: pass that encoding as --encoding"
        sys.exit(f"Cannot profile {given.path}: it is not {given.encoding} text. {advice}")
    except (OSError, ValueError, LookupError, csv.Error) as error:
        sys.exit(f"Cannot profile {given.path}: {error}")
    print("\n".join(Report(table, given.decimal).lines()))


if __name__ == "__main__":
    main()
