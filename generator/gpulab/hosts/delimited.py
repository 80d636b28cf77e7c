"""Reads CSV and TSV, in the encoding and with the separator that they were saved with."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from gpulab.errors import GpulabError
from gpulab.hosts import headings
from gpulab.hosts.table import EXCEL_ROWS, MAX_COLUMNS, MAX_ROWS, Row, Table, tidy, too_many_rows
from gpulab.text import UNICODE, decode

SEPARATORS = ",;\t|"
OTHER_SCRIPTS = ["cp1251", "cp1253", "cp1255", "cp1256", "gb18030", "cp932", "cp949", "cp950"]
# Text in the wrong Unicode encoding starts with a NUL, or has no line ends.
LINES = r"\A(?!.{0,3}\0).*[\r\n]"
QUOTE = 'Close the quote, or write a quote inside a cell as "".'


def read(raw: bytes, source: str, chosen: headings.Chosen, encoding: str | None) -> Table:
    text, guessed = _text(raw, source, encoding)
    text = re.sub(r"\r+\n?", "\n", text.removeprefix("\ufeff"))
    filled = islice(re.finditer(r'(?m)^[ ,;\t|"]*+.', text), MAX_ROWS + headings.SEARCHED, None)
    if text.count("\n") > EXCEL_ROWS or next(filled, None):
        raise too_many_rows(source)
    separators = SEPARATORS
    if declared := re.match(r'(?i)"?sep=(.)"?[ ,;\t]*(?=\n)', text):
        separators, text = declared[1].strip('"') or SEPARATORS, text[declared.end() :]

    def fit(separator: str) -> tuple[int, int]:
        rows: list[Row] = []
        with suppress(GpulabError):
            rows.extend(islice(_rows(text, separator, source), headings.SEARCHED))
        return headings.score(rows, chosen), sum(len(row.cells) - 1 for row in rows)

    table = Table(source, list(_rows(text, max(separators, key=fit), source)))
    if guessed:
        table.notes.append(f"{source}: read as {guessed}. If letters look wrong, give --encoding.")
    return table


def _text(raw: bytes, source: str, encoding: str | None) -> tuple[str, str | None]:
    """The text, and its encoding if that is a guess."""
    if encoding:
        try:
            return raw.decode(encoding), None
        except (LookupError, ValueError):
            fix = "Give an encoding such as cp1250, or save the sheet as xlsx or UTF-8."
            raise GpulabError(f"cannot be read as {encoding!r}", fix, source) from None
    # A list of PCs has too little prose to tell the Latin code pages apart by statistics.
    code_pages = OTHER_SCRIPTS if re.search(rb"[\x80-\xff]{4}", raw) else ["cp1252"]
    reading = decode(raw, code_pages, expected=LINES)
    if reading is None or "\0" in str(reading)[:4]:
        fix = "Save the sheet as xlsx or as CSV UTF-8, or give --encoding."
        raise GpulabError("is neither a workbook nor text in a known encoding", fix, source)
    return str(reading), None if reading.encoding in UNICODE else reading.encoding


def _rows(text: str, separator: str, source: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != " ")
    number, width = 1, 0
    try:
        for values in reader:
            if reader.line_num > number and _swallows_rows(values, separator, width):
                cause = "a quote is not closed, so the next rows would vanish into one cell"
                raise GpulabError(cause, QUOTE, f"{source}, row {number}")
            if any(values) and (cells := tidy(values[:MAX_COLUMNS])):
                yield Row(number, cells)
                width = len(values)
            number = reader.line_num + 1
    except csv.Error as error:
        raise GpulabError(f"it is not CSV: {error}", QUOTE, f"{source}, row {number}") from None


def _swallows_rows(values: list[str], separator: str, width: int) -> bool:
    """Whether a cell of several lines has a line as wide as the row before it."""
    lines = [line for value in values for line in value.split("\n")[1:] if line.strip()]
    return width > 0 and any(line.count(separator) >= width - 1 for line in lines)
