"""The two plain formats of a filler file. Both allow blank lines and `#` comments.

A list has one entry a line. Records are blocks of `field: value` lines, with a blank line between
them, for fillers that must travel together.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from timeprobe.core.errors import TimeprobeError, one_line

from .library import Library

_FIELD = re.compile(r"([a-z][a-z0-9_]*):(?: (.*))?")


class Filler(NamedTuple):
    line: int
    value: str | dict[str, str]


def read_fillers(library: Library, name: str) -> list[Filler]:
    """A list or records, whichever the file's first entry is."""
    path = library.path(name)
    lines = [(n, " ".join(text.split())) for n, text in enumerate(library.text(name).split("\n"), 1)]
    lines = [(number, text) for number, text in lines if not text.startswith("#")]
    entries = [Filler(number, text) for number, text in lines if text]
    if not entries:
        raise TimeprobeError(f"{path} has no entries.")
    if _FIELD.fullmatch(str(entries[0].value)):
        entries = list(_records(lines, path))
    seen: dict[str, int] = {}
    for line, value in entries:
        if (first := seen.setdefault(str(value).casefold(), line)) != line:
            raise TimeprobeError(f"{path}, line {line}: this entry repeats line {first}.")
    return entries


def read_list(library: Library, name: str) -> list[str]:
    entries = read_fillers(library, name)
    if not isinstance(entries[0].value, str):
        raise TimeprobeError(f"{library.path(name)} must be a list with one entry a line, not records.")
    return [str(entry.value) for entry in entries]


def read_records(
    library: Library, name: str, fields: tuple[str, ...], optional: tuple[str, ...] = ()
) -> list[tuple[int, dict[str, str]]]:
    """Each record with its first line."""
    entries = read_fillers(library, name)
    records = [(line, value) for line, value in entries if isinstance(value, dict)]
    if not records or set(records[0][1]) - set(optional) != set(fields):
        where = f"{library.path(name)}, line {entries[0].line}"
        raise TimeprobeError(f"{where}: each record needs just these fields: {', '.join(fields)}.")
    return records


def _records(lines: list[tuple[int, str]], path: object) -> Iterator[Filler]:
    record: dict[str, str] = {}
    fields: list[str] = []
    start = 0
    for number, text in [*lines, (0, "")]:
        if text:
            field = _FIELD.fullmatch(text)
            if not field or not field[2]:
                raise TimeprobeError(f'{path}, line {number}: "{one_line(text, 40)}" is not "field: value".')
            if field[1] in record:
                raise TimeprobeError(
                    f'{path}, line {number}: "{field[1]}" is given twice. Put a blank line between records.'
                )
            start = start if record else number
            record[field[1]] = field[2]
        elif record:
            fields = fields or list(record)
            if set(record) != set(fields):
                raise TimeprobeError(
                    f"{path}, line {start}: this record needs the first one's fields: {', '.join(fields)}."
                )
            yield Filler(start, record)
            record = {}
