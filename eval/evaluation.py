"""`evaluate`: send a selection's prompts to a model, in a run that can be stopped and resumed."""

import logging
import os
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from tqdm import tqdm

from timeprobe.core import jsonl
from timeprobe.core.chats import TextFunction
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import PathLike, is_free, new_folder
from timeprobe.core.release import Release

from .checker.hybrid import Hybrid, checked_suites
from .models import Model, Options, Request, back_end_of, open_model
from .replies import failed, scan
from .run import INFO, REPLIES, Run, describe, write_items
from .selection import Selection, Suites
from .settings import check_unchanged, checked, sampling_settings, whole_number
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
    quantize: str | None = None,
    adapter: PathLike | None = None,
    checker: bool = False,
    temperature: float | None = None,
    top_p: float | None = None,
    draws: int | None = None,
    seed: int | None = None,
    preset: str | None = None,
    thinking: bool | None = None,
    trust_remote_code: bool | None = None,
    cluster: str | None = None,
) -> Run:
    """Run a model into the folder `out` (by default `runs/NAME-MODE`). The same call resumes it.

    `model` is a Hugging Face name or folder, `baseline:NAME`, or a function from a list of chats
    to a list of texts. A function is known to a resumed run by its `name` alone.
    """
    options = Options(
        mode=mode,
        revision=revision,
        device=device,
        dtype=dtype,
        quantize=quantize,
        adapter=None if adapter is None else os.fspath(adapter),
        temperature=temperature,
        top_p=top_p,
        seed=seed,
        draws=draws,
        thinking=thinking,
        trust_remote_code=trust_remote_code or None,
    )
    options = checked(options, preset, is_local=not callable(model) and back_end_of(model)[0] == "local")
    whole_number("--max-new-tokens", max_new_tokens)
    selection = Selection(release, checked_suites(suites, mode) if checker else suites, split, limit)
    if out is not None and not is_free(Path(out)) and not (Path(out) / INFO).is_file():
        raise TimeprobeError(f"{out} already exists and is not a run. Use another --out.")
    if cluster is None:
        backend = open_model(model, options)
    else:
        from .models.cluster import open_cluster

        backend = open_cluster(cluster, model, options)
    if checker:
        backend = Hybrid(backend)
    name = name or backend.name
    folder = Path(out) if out is not None else Path("runs", f"{_slug(name)}-{mode}")

    budgets = {suite: max_new_tokens or suite_named(suite).MAX_NEW_TOKENS for suite in selection.suites}
    settings = {
        "mode": mode,
        **({"max_new_tokens": budgets} if mode == "generate" else {}),
        **sampling_settings(options),
        **backend.settings,
    }
    info = describe(selection, name, backend.source, backend.revision, settings, backend.libraries)
    if is_free(folder):
        with new_folder(folder) as draft:
            (draft / INFO).write_bytes(jsonl.document(info | write_items(draft, selection)))
            (draft / REPLIES).touch()
    run = Run(folder)
    with _sole_writer(folder):
        check_unchanged(run, info)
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


def _answer(run: Run, selection: Selection, model: Model, budgets: Mapping[str, int]) -> None:
    draws = run.info["settings"].get("draws", 1)
    done = {(reply["id"], reply.get("draw", 0)) for _, reply in scan(run.path / REPLIES) if not failed(reply)}
    total = draws * sum(suite["count"] for suite in run.info["prompts"].values())
    if done:
        log.warning(f"Resuming {run.path}: keeping its replies to {len(done):,} of {total:,} prompts.")
    requests = (
        Request(prompt, budgets[suite], draw)
        for suite in selection.suites
        for prompt in selection.prompts(suite)
        for draw in range(draws)
        if (prompt.id, draw) not in done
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
