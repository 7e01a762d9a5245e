"""A bare JSONL file of a user's own rows, read as a release with one split, `core`."""

import hashlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import jsonl, schemas
from .errors import InvalidRelease, unknown
from .files import bundled
from .jsonl import Row
from .labels import label_fault
from .release import default_version, split_file
from .templates import Templates


class BareFile:
    """It has no frozen templates, so the package's are used, and count toward its identity."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._rows: dict[str, list[Row]] = {}
        seen: set[str] = set()
        for number, given in jsonl.numbered(path):
            where, suite = f"{path}, line {number}", given.get("suite")
            if suite is None:
                raise InvalidRelease(f'{where}: a row needs a "suite". Or give the folder of a release.')
            if suite not in schemas.suites():
                raise InvalidRelease(str(unknown("suite", str(suite), schemas.suites(), where)))
            row = {field: value for field, value in given.items() if value is not None}
            row |= {
                key: str(row[key]) for key in ("id", "template_id", "twin_id") if type(row.get(key)) is int
            }
            if fault := schemas.fault(suite, row, bare=True) or label_fault(row):
                raise InvalidRelease(f"{where}: {fault}.")
            if row["id"] in seen:
                raise InvalidRelease(f'{where}: the id "{row["id"]}" is used twice.')
            seen.add(row["id"])
            self._rows.setdefault(split_file(suite, "core"), []).append(row)
        if not seen:
            raise InvalidRelease(f"{path} has no rows.")

        self._sources = {
            f"prompts/{file.name}": file.read_text("utf-8")
            for file in sorted((bundled("templates") / "prompts").glob("*.jinja"))
        }
        files: dict[str, Any] = {
            name: {"sha256": hashlib.sha256(b"".join(map(jsonl.line, rows))).hexdigest(), "rows": len(rows)}
            for name, rows in self._rows.items()
        }
        for name, source in self._sources.items():
            if split_file(Path(name).stem, "core") in self._rows:
                files[name] = {"sha256": hashlib.sha256(source.encode()).hexdigest(), "rows": 0}
        self.manifest: dict[str, Any] = {"version": default_version(files), "files": files}

    def rows(self, name: str) -> Iterator[Row]:
        return map(dict, self._rows[name])

    def templates(self) -> Templates:
        return Templates(self._sources, "timeprobe")
