"""Everything that must hold of a release: hashes, schemas, ids, labels and templates."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import frames, jsonl, schemas
from .errors import InvalidRelease, TimeprobeError
from .files import PathLike
from .jsonl import Row
from .labels import label_fault
from .loading import load
from .progress import progress
from .release import EVENTS, Release, prompt_file, split_file, templates_of


def validate(release: Release | PathLike) -> Release:
    """Check every row of a release, derived ones included. Raises `InvalidRelease` at the first fault."""
    release = load(release.path if isinstance(release, Release) else release)
    check_stored(release)
    for suite, split, count in _splits(release, derived=True):
        name = split_file(suite, split)
        for _ in _fitting(progress(release.rows(suite, split), name, count), suite, release.path / name):
            pass
    return release


def pin(
    rows: Iterable[Row], schema: str, where: object, write: Callable[[bytes], object] | None = None
) -> dict[str, Any]:
    """Validate rows and return their entry for the manifest, handing each line to `write`."""
    digest, count = hashlib.sha256(), 0
    for text in map(jsonl.line, _fitting(rows, schema, where)):
        digest.update(text)
        count += 1
        if write:
            write(text)
    return {"sha256": digest.hexdigest(), "rows": count}


def check_stored(release: Release) -> None:
    """What schemas cannot say of the stored files. Reading them checks the rest."""
    events = _checked_events(release)
    rows_by_id: dict[str, Row] = {}
    for suite, split, _ in _splits(release, derived=False):
        frame = frames.FRAMES.get(suite)
        seen: set[str] = set()
        for number, row in enumerate(release.rows(suite, split), 1):
            where = f"{release.path / split_file(suite, split)}, line {number}"
            if row["id"] in seen or rows_by_id.setdefault(row["id"], row) != row:
                raise InvalidRelease(f'{where}: the id "{row["id"]}" is used twice.')
            seen.add(row["id"])
            if fault := label_fault(row):
                raise InvalidRelease(f"{where}: {fault}.")
            if frame and events:
                _check_labels(row, frame, events, where)
    for suite in release.splits:
        _check_prompt(release, suite)


def _check_prompt(release: Release, suite: str) -> None:
    """A suite's schema has examples of all that its prompt template is given."""
    templates = templates_of(release)
    try:
        for fields in schemas.schema(suite)["$defs"]["prompt"]["examples"]:
            templates.render(prompt_file(suite), fields)
    except TimeprobeError as error:
        raise InvalidRelease(str(error)) from None


def _splits(release: Release, derived: bool) -> Iterator[tuple[str, str, int]]:
    for suite, splits in release.splits.items():
        for split, count in splits.items():
            if release.manifest["files"][split_file(suite, split)].get("derived", False) == derived:
                yield suite, split, count


def _fitting(rows: Iterable[Row], schema: str, where: object) -> Iterator[Row]:
    fits = schemas.checker(schema)
    for number, row in enumerate(rows, 1):
        if not fits(row):
            raise InvalidRelease(f"{where}, line {number}: {schemas.fault(schema, row)}.")
        yield row


def _checked_events(release: Release) -> dict[str, frames.Event]:
    events: dict[str, frames.Event] = {}
    aliases: set[str] = set()
    for event in frames.events_of(release.events()):
        where = f"{release.path / EVENTS}, line {event.number}"
        if event.end < event.start:
            raise InvalidRelease(f"{where}: the event ends before it starts.")
        if event.id in events or event.alias in aliases:
            raise InvalidRelease(f"{where}: its id or alias is used twice.")
        events[event.id] = event
        aliases.add(event.alias)
    return events


def _check_labels(row: Row, frame: frames.Frame, events: dict[str, frames.Event], where: str) -> None:
    try:
        right = frame.rebuild(row, events)
    except KeyError as error:
        raise InvalidRelease(f"{where}: {EVENTS} has no event {error}.") from None
    for field, value in right.items():
        if row[field] != value:
            raise InvalidRelease(f"{where}: {field} is {row[field]!r}, but the events give {value!r}.")
