"""`evaluate`: send a selection's prompts to a model, in a run that can be stopped and resumed."""

import logging
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from tqdm import tqdm

from timeprobe.core import jsonl
from timeprobe.core.chats import TextFunction
from timeprobe.core.errors import TimeprobeError, unknown
from timeprobe.core.files import PathLike, is_free, new_folder
from timeprobe.core.release import Release

from .models import MODES, Model, Options, Request, open_model
from .replies import failed, scan
from .run import INFO, REPLIES, Run, describe, write_items
from .selection import Selection, Suites
from .suites import suite_named

log = logging.getLogger(__name__)


def evaluate(
    model: PathLike | TextFunction,
    release: Release | PathLike | None = None,
    *,
    out: PathLike | None = None,
    suites: Suites = None,
    split: str = "core",
    limit: int | None = None,
    mode: str = "generate",
    max_new_tokens: int | None = None,
    name: str | None = None,
    revision: str | None = None,
    device: str | None = None,
    dtype: str | None = None,
) -> Run:
    """Run a model into the folder `out` (by default `runs/NAME-MODE`). The same call resumes it.

    `model` is a Hugging Face name or folder, `baseline:NAME`, or a function from a list of chats
    to a list of texts. A function is known to a resumed run by its `name` alone.
    """
    if mode not in MODES:
        raise unknown("mode", mode, MODES)
    if max_new_tokens is not None and (type(max_new_tokens) is not int or max_new_tokens < 1):
        raise TimeprobeError(f"--max-new-tokens must be a whole number of 1 or more, not {max_new_tokens!r}.")
    selection = Selection(release, suites, split, limit)
    if out is not None and not is_free(Path(out)) and not (Path(out) / INFO).is_file():
        raise TimeprobeError(f"{out} already exists and is not a run. Use another --out.")
    backend = open_model(model, Options(mode, revision, device, dtype))
    name = name or backend.name
    folder = Path(out) if out is not None else Path("runs", f"{_slug(name)}-{mode}")

    budgets = {suite: max_new_tokens or suite_named(suite).MAX_NEW_TOKENS for suite in selection.suites}
    settings = {
        "mode": mode,
        **({"max_new_tokens": budgets} if mode == "generate" else {}),
        **backend.settings,
    }
    info = describe(selection, name, backend.source, backend.revision, settings, backend.libraries)
    if is_free(folder):
        with new_folder(folder) as draft:
            (draft / INFO).write_bytes(jsonl.document(info | write_items(draft, selection)))
            (draft / REPLIES).touch()
    run = Run(folder)
    with _sole_writer(folder):
        _check_unchanged(run, info)
        _answer(run, selection, backend, budgets)
    return run


def _slug(name: str) -> str:
    return re.sub(r"[^\w.-]+", "-", name.rstrip("/").rpartition("/")[2]).strip("-.") or "model"


@contextmanager
def _sole_writer(folder: Path) -> Iterator[None]:
    """The system releases the lock when a process dies, so a kill leaves nothing to clear."""
    try:
        lock = FileLock(folder / ".lock").acquire(timeout=0)
    except Timeout:
        raise TimeprobeError(
            f"{folder} is being written by another eval. Wait, or use another --out."
        ) from None
    with lock:
        yield


def _settings(info: Mapping[str, Any]) -> dict[str, object]:
    """All that a resumed run must keep, under the names that a user knows."""
    options = ("mode", "max_new_tokens", "device", "dtype")
    return {
        "the model": info["model"],
        "--name": info["name"],
        "the model's revision": info["revision"],
        "the release with hash": info["release"]["hash"][:16],
        "--split": info["selection"]["split"],
        "--suite": info["selection"]["suites"],
        "--limit": info["selection"]["limit"],
    } | {
        f"--{key.replace('_', '-')}" if key in options else f"the {key.replace('_', ' ')}": value
        for key, value in info["settings"].items()
    }


def _shown(value: object) -> str:
    if isinstance(value, dict):
        value = list(dict.fromkeys(value.values()))
    return (
        " and ".join(map(str, value)) if isinstance(value, list) else "unset" if value is None else str(value)
    )


def _check_unchanged(run: Run, info: Mapping[str, Any]) -> None:
    old, new = _settings(run.info), _settings(info)
    for key in old | new:
        if old.get(key) != new.get(key):
            raise TimeprobeError(
                f"{run.path} was started with {key} {_shown(old.get(key))}, not {_shown(new.get(key))}. "
                "Use another --out."
            )
    for library, version in info["versions"].items():
        if (before := run.info["versions"].get(library)) != version:
            log.warning(f"{run.path} was started with {library} {before}, and goes on with {version}.")


def _answer(run: Run, selection: Selection, model: Model, budgets: Mapping[str, int]) -> None:
    done = {reply["id"] for _, reply in scan(run.path / REPLIES) if not failed(reply)}
    total = sum(suite["count"] for suite in run.info["prompts"].values())
    if done:
        log.warning(f"Resuming {run.path}: keeping its replies to {len(done):,} of {total:,} prompts.")
    requests = (
        Request(prompt, budgets[suite])
        for suite in selection.suites
        for prompt in selection.prompts(suite)
        if prompt.id not in done
    )
    with (
        jsonl.appending(run.path / REPLIES) as save,
        tqdm(
            desc=model.activity,
            total=total,
            initial=len(done),
            unit=" prompts",
            mininterval=0.2 if sys.stderr.isatty() else 30,
        ) as bar,
    ):
        for replies in model.replies(requests):
            save(replies)
            bar.update(len(replies))
