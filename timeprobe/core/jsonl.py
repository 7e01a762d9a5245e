"""JSON and JSON Lines: one way to write them, and errors that name the line."""

import codecs
import json
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import orjson

from .errors import TimeprobeError

Row = dict[str, Any]


def line(row: Row) -> bytes:
    """Compact UTF-8 with keys in the order given. Release hashes are of these bytes."""
    return orjson.dumps(row, option=orjson.OPT_APPEND_NEWLINE)


def document(value: object) -> bytes:
    return orjson.dumps(value, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def parse(text: bytes | str, path: object, number: int | None = None) -> Any:
    """The value of a whole file, or of its line `number`."""
    try:
        return orjson.loads(text)
    except orjson.JSONDecodeError:
        pass
    try:
        return json.loads(text)  # Also reads what Python writes beyond JSON: NaN and Infinity.
    except json.JSONDecodeError as error:
        cause, number = f"not valid JSON ({error.msg}, column {error.colno})", number or error.lineno
    except UnicodeDecodeError:
        cause = "not UTF-8 text"
    except (RecursionError, ValueError):
        cause = "JSON too deep or too long to read"
    raise TimeprobeError(f"{path}, line {number or 1}: {cause}.")


def is_torn(text: bytes | str) -> bool:
    """Whether this is a last line that a killed writer left half done."""
    if text[-1:] in ("\n", b"\n") or not text.strip():
        return False
    try:
        parse(text, "")
    except TimeprobeError:
        return True
    return False


@contextmanager
def appending(path: Path) -> Iterator[Callable[[Iterable[Row]], None]]:
    """A function that saves more rows at once. The end that a kill may have left is mended first."""
    with path.open("a+b") as file:
        file.seek(0)
        for last in deque(file, maxlen=1):
            if is_torn(last):
                file.truncate(file.seek(-len(last), os.SEEK_END))
            elif not last.endswith(b"\n"):
                file.write(b"\n")
        file.flush()

        def save(rows: Iterable[Row]) -> None:
            file.write(b"".join(map(line, rows)))
            file.flush()

        yield save


def open_text(path: Path) -> IO[str]:
    """A user's UTF-8 or UTF-16 file, with or without a byte-order mark."""
    with path.open("rb") as file:
        wide = file.read(2) in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
    return path.open(encoding="utf-16" if wide else "utf-8-sig", errors="replace")


def numbered(path: Path) -> Iterator[tuple[int, Row]]:
    """Line numbers and objects, past blank lines."""
    with open_text(path) as file:
        for number, text in enumerate(file, 1):
            if text.strip():
                row = parse(text, path, number)
                if not isinstance(row, dict):
                    raise TimeprobeError(f"{path}, line {number}: each line must be a JSON object.")
                yield number, row


def read(path: Path) -> Iterator[Row]:
    return (row for _, row in numbered(path))
