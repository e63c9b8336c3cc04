"""A CSV file's header, rows and numbers, whatever wrote it."""

import codecs
import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ros_handpose.bags.logs.columns import looks_like_header
from ros_handpose.errors import InputError

LARGEST_LOG = 2**29
LONGEST_TITLE = 100  # lines above the header
SEPARATORS = "\t;,| "
MISSING = frozenset(("", "-", "nan", "na", "n/a", "#n/a", "null", "none", "inf", "-inf"))

_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d{1,3})?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}((_\d{2})*_\d{3})+(\.\d*)?")
_EITHER_WAY = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


class Table(NamedTuple):
    names: list[str]
    text: str
    separator: str
    start: int  # lines before the first row

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        """Each row that has something in it, with its line number. A header again is left out."""
        rows = _rows(islice(_lines(self.text), self.start, None), self.separator)
        for line, cells in rows:
            if any(cells) and cells != self.names and not cells[0].startswith("#"):
                yield line + self.start, cells


def read_table(path: Path, names: Sequence[str] | None) -> Table:
    """With `names`, the rows begin at the first line that is mostly numbers."""
    text = _text(path)
    for number, line in enumerate(islice(_lines(text), LONGEST_TITLE)):
        for separator in SEPARATORS:
            cells = next(_rows([line.lstrip("#%/ ")], separator), (0, []))[1]
            if names is None and len(cells) >= 3 and looks_like_header(cells):
                return Table(cells, text, separator, number + 1)
            if names is not None and sum(map(_numeric, cells)) >= 7:
                return Table(list(names), text, separator, number)
    if names is not None:
        raise InputError("no line has the 7 numbers of a pose")
    raise InputError("no header names x, y and z: give one, such as --columns t,x,y,z,qx,qy,qz,qw")


def decimal_mark(cells: Iterable[str]) -> str:
    """From the first cell that can be read only one way, as 0,125 can and 1,125 can't."""
    doubtful = ""
    for cell in map(_plain, cells):
        marks = re.findall(r"[.,]", cell)
        if marks and _numeric(cell):
            if _EITHER_WAY.fullmatch(cell):
                doubtful = cell
            elif marks.count(marks[-1]) == 1:
                return str(marks[-1])
    if "," in doubtful:
        raise InputError(
            f"the comma in {doubtful} may mean either: give --decimal , or --decimal ."
        )
    return "."


def number(cell: str, mark: str) -> Decimal | None:
    """None for a missing value; `ValueError` for anything else that is not a number."""
    text = _plain(cell)
    if text in MISSING:
        return None
    text = re.sub(r"[ '’,]" if mark == "." else r"[ '’.]", "_", text).replace(mark, ".")
    if not (_NUMBER.fullmatch(text) or _GROUPED.fullmatch(text)):
        raise ValueError(cell)
    return Decimal(text)


def _plain(cell: str) -> str:
    return re.sub(r"\s", " ", cell.lstrip("'=").strip('"').replace("−", "-").lower())


def _numeric(cell: str) -> bool:
    return bool(re.fullmatch(r"[+-]?[.,]?\d[\d.,]*(e[+-]?\d+)?", _plain(cell)))


def _lines(text: str) -> Iterator[str]:
    return io.StringIO(text, newline=None)


def _rows(lines: Iterable[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    trimmed = (line.strip() if separator == " " else line for line in lines)
    reader = csv.reader(trimmed, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, [cell.strip() for cell in cells]
    except csv.Error as error:
        raise InputError(f"not a CSV file: {error}") from error


def _text(path: Path) -> str:
    try:
        if path.stat().st_size > LARGEST_LOG:
            raise InputError(f"larger than {LARGEST_LOG // 2**20} MB: split it")
        content = path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from error
    if content.startswith(b"PK\x03\x04"):
        raise InputError("a spreadsheet or an archive, not text: save it as CSV")
    if content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or content[1:2] == b"\0":
        return content.decode("utf-16", "replace")
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")
