"""Finds how a delimited text file is written: its delimiter, and where its table starts."""

import csv
import io
import re
from collections import Counter
from itertools import islice

DELIMITERS = "\t;|,"
SAMPLE_CHARS = 256 * 1024
SAMPLE_ROWS = 500
VALUE = re.compile(r"[-+(€$£\s]*\d[\d\s.,:/'T-]*[)%€$£\s]*")
YEAR = re.compile(r"(19|20)\d\d(-\d\d)?")


def rows_of(file, delimiter):
    return csv.reader(file, delimiter=delimiter, skipinitialspace=True)


def first_rows(sample, delimiter):
    return list(islice(rows_of(io.StringIO(sample, newline=""), delimiter), SAMPLE_ROWS))


def filled(row):
    return [cell.strip() for cell in row if cell.strip()]


def usual_width(rows):
    """The commonest number of cells, and how many rows have it."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths.items(), key=lambda item: (item[1] * min(item[0], 3), item[0]))


def find_delimiter(sample):
    """The one that splits most rows alike. Commas rank last, as they may be decimal marks."""
    declared = re.match(r'"?sep=(.)"?\s*[\r\n]', sample)
    if declared:
        return declared.group(1)

    def evenness(delimiter):
        rows = [row for row in first_rows(sample, delimiter) if filled(row)]
        width, count = usual_width(rows) if rows else (1, 0)
        return count / len(rows) * (0.8 if delimiter == "," else 1) if width > 1 else 0

    best = max(DELIMITERS, key=evenness)
    heading, *values = sample.splitlines()[:SAMPLE_ROWS]
    is_one_column = "," not in heading and all(VALUE.fullmatch(value) for value in values)
    return "\t" if best == "," and is_one_column else best


def find_table(rows):
    """The index of the table's first row, and whether that row is a header."""
    width, _ = usual_width(rows)
    counts = sorted(len(filled(row)) for row in rows if len(row) == width and filled(row))
    typical = counts[len(counts) // 2]
    # A spreadsheet pads its title rows to the table's width, so count the cells that are filled.
    least = max(min(typical, 2), typical * 0.6)
    fitting = (i for i, row in enumerate(rows) if len(row) >= width - 1 and len(filled(row)) >= least)
    start = next(fitting, 0)
    if len(rows[start]) < width and len(rows) > start + 1 and is_header(rows[start + 1]):
        start += 1
    return start, is_header(rows[start])


def is_header(row):
    cells = filled(row)
    values = [cell for cell in cells if VALUE.fullmatch(cell)]
    is_years = len(values) > 1 and all(YEAR.fullmatch(cell) for cell in values)
    return bool(cells) and (not values or is_years)


def are_units(row, next_row):
    """Whether a row has only a word or a sign over each of some figures, such as kg or €."""
    pairs = [(unit.strip(), value) for unit, value in zip(row, next_row) if unit.strip()]
    return bool(pairs) and all(VALUE.fullmatch(v) and not VALUE.match(unit) for unit, v in pairs)
