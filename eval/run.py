"""A run folder: how it was made, what was asked, and the replies. It needs no release to be scored."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from timeprobe.core import frames, jsonl
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import PathLike, sha256, staged
from timeprobe.core.release import read_versioned
from timeprobe.core.version import FORMAT, VERSION

from .prompt import Item, Prompt
from .selection import Selection

INFO = "run.json"
REPLIES = "replies.jsonl"
ANSWERS = "answers.jsonl"
BATCHES = "batches"
_EVENTS = "items/events.jsonl"


class Run:
    """A run folder, as `evaluate` and `import_replies` return it. `info` is its `run.json`."""

    def __init__(self, path: PathLike) -> None:
        self.path = Path(path)
        if not self.path.is_dir():
            raise TimeprobeError(f"{path}: no such run folder.")
        if not (self.path / INFO).is_file():
            raise TimeprobeError(f"{path} is not a run: it has no {INFO}.")
        self.info: Mapping[str, Any] = read_versioned(self.path / INFO, "run")

    def __repr__(self) -> str:
        return f"<Run {self.info['name']} at {self.path}>"

    def __fspath__(self) -> str:
        return str(self.path)


def amend(run: Run, **fields: object) -> None:
    """Replace fields of `run.json`, or with None remove them. Only for the holder of the run's lock."""
    info = {**run.info, **fields}
    info = {key: value for key, value in info.items() if value is not None or key not in fields}
    if info != run.info:
        with staged(run.path / INFO) as draft:
            draft.write_bytes(jsonl.document(info))
        run.info = info


def describe(
    selection: Selection,
    name: str,
    model: str,
    revision: str | None,
    settings: Mapping[str, object],
    libraries: Iterable[str] = (),
) -> dict[str, Any]:
    """The part of `run.json` that is known before any prompt is made."""
    manifest = selection.release.manifest  # A generator's notes are copied, so a report needs no release.
    notes = {suite: manifest[suite] for suite in selection.suites if suite in manifest}
    return {
        "format": FORMAT,
        "name": name,
        "model": model,
        "revision": revision,
        "release": {"version": selection.release.version, "hash": selection.release.hash}
        | ({"notes": notes} if notes else {}),
        "selection": {"suites": selection.suites, "split": selection.split, "limit": selection.limit},
        "settings": dict(settings),
        "versions": {"timeprobe": VERSION} | {library: version(library) for library in libraries},
    }


def write_items(
    folder: Path, selection: Selection, notice: Callable[[Prompt], object] | None = None
) -> dict[str, Any]:
    """Store what was asked, showing each prompt to `notice`. Returns the rest of `run.json`.

    Of a whole derived split, only the prompt ids are kept, beside the events that give back its rows.
    """
    (folder / "items").mkdir()
    counts: dict[str, dict[str, Any]] = {}
    for suite in selection.suites:
        derived = selection.is_derived(suite)
        counts[suite] = {"count": 0}
        if derived:
            counts[suite]["derived"] = selection.release.manifest["config"][suite]
            (folder / _EVENTS).write_bytes(b"".join(map(jsonl.line, selection.release.events())))
        with (folder / _items_file(suite, derived)).open("wb") as file:
            for prompt in selection.prompts(suite, "listing"):
                file.write(
                    f"{prompt.id}\n".encode()
                    if derived
                    else jsonl.line(prompt.record() | {"row": prompt.row})
                )
                counts[suite]["count"] += 1
                if notice:
                    notice(prompt)
    files = {f"items/{path.name}": sha256(path) for path in sorted((folder / "items").iterdir())}
    return {"prompts": counts, "files": files}


def read_items(run: Run, suite: str) -> Iterator[Item]:
    config = run.info["prompts"][suite].get("derived")
    path = _verified(run, _items_file(suite, config is not None))
    if config is None:
        yield from (
            Item(line["id"], line["row"], line["variant"], line["choices"]) for line in jsonl.read(path)
        )
        return
    rows = frames.FRAMES[suite].full(frames.events_of(jsonl.read(_verified(run, _EVENTS))), config)
    with path.open(encoding="ascii") as ids:
        try:
            yield from (Item(line.rstrip(), row, {}, None) for line, row in zip(ids, rows, strict=True))
        except (KeyError, TypeError, ValueError):
            raise TimeprobeError(
                f"{run.path / INFO} was edited: it no longer gives the {suite} rows."
            ) from None


def _items_file(suite: str, derived: bool) -> str:
    return f"items/{suite}.{'txt' if derived else 'jsonl'}"


def _verified(run: Run, name: str) -> Path:
    path = run.path / name
    if not path.is_file() or sha256(path) != run.info["files"].get(name):
        raise TimeprobeError(
            f"{path} is missing or was edited. Restore it, or import {REPLIES} into a new run."
        )
    return path
