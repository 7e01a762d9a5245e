"""`evaluate`: send a selection's prompts to a model, in a run that can be stopped and resumed."""

import logging
import os
import re
import shutil
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout
from tqdm import tqdm

from timeprobe.core import jsonl
from timeprobe.core.chats import TextFunction
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import PathLike, is_free, new_folder
from timeprobe.core.release import Release

from .checker.hybrid import Hybrid, checked_suites
from .models import Model, Options, Request, Unfinished, back_end_of, open_model
from .models.dry import Cost, Dry
from .models.hosted.base import Hosted
from .models.hosted.ledger import open_batches
from .replies import Tried, usage_of
from .run import INFO, REPLIES, Run, amend, describe, write_items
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
    base_url: str | None = None,
    extra_body: Mapping[str, Any] | str | None = None,
    concurrency: int | None = None,
    timeout: float | None = None,
) -> Run:
    """Run a model into the folder `out` (by default `runs/NAME-MODE`). The same call resumes it.

    `model` is a Hugging Face name or folder, `openai:NAME`, `openai-batch:NAME`,
    `anthropic-batch:NAME`, `baseline:NAME`, or a function from a list of chats to a list of texts.
    A function is known to a resumed run by its `name` alone.
    """
    plan = _plan(
        model,
        release,
        out=out,
        suites=suites,
        split=split,
        limit=limit,
        mode=mode,
        max_new_tokens=max_new_tokens,
        name=name,
        checker=checker,
        preset=preset,
        cluster=cluster,
        revision=revision,
        device=device,
        dtype=dtype,
        quantize=quantize,
        adapter=adapter,
        temperature=temperature,
        top_p=top_p,
        seed=seed,
        draws=draws,
        thinking=thinking,
        trust_remote_code=trust_remote_code,
        base_url=base_url,
        extra_body=extra_body,
        concurrency=concurrency,
        timeout=timeout,
    )
    if is_new := is_free(plan.folder):
        with new_folder(plan.folder) as draft:
            (draft / INFO).write_bytes(jsonl.document(plan.info | write_items(draft, plan.selection)))
            (draft / REPLIES).touch()
    Run(plan.folder)  # Leaves no lock in a folder that is not a run.
    with _sole_writer(plan.folder):
        run = Run(plan.folder)
        check_unchanged(run, plan.info)
        if isinstance(plan.backend, Hosted):
            plan.backend.attach(run)
        try:
            _answer(run, plan)
        except TimeprobeError as error:
            # A run that a bad key or model name left empty would only refuse the mended command.
            is_empty = is_new and not open_batches(run.path) and not Tried(run.path / REPLIES).answered
            if is_empty and not isinstance(error, Unfinished):
                shutil.rmtree(run.path, ignore_errors=True)
            raise
    return run


def dry_run(
    model: PathLike | TextFunction, release: Release | PathLike | None = None, **options: Any
) -> Cost:
    """What `evaluate` would still ask, given the same arguments. Needs no key or model; writes nothing."""
    plan = _plan(model, release, is_dry=True, **options)
    dry, tried = plan.backend, Tried(None)
    assert isinstance(dry, Dry)
    if not is_free(plan.folder):
        check_unchanged(Run(plan.folder), plan.info, unloaded=dry.is_unloaded)
        tried = Tried(plan.folder / REPLIES)
        dry.in_batches = {key for batch in open_batches(plan.folder) for key in batch.keys}
    deque(plan.model.replies(_requests(plan, tried, "counting")), maxlen=0)
    written = dry.max_completion_tokens if plan.info["settings"]["mode"] == "generate" else 0
    return Cost(dry.prompts, dry.prompt_tokens, written, tried.answered, dry.sent)


class _Plan(NamedTuple):
    selection: Selection
    backend: Model
    model: Model  # The back end, or the checker around it.
    budgets: Mapping[str, int]
    folder: Path
    info: dict[str, Any]


def _plan(
    model: PathLike | TextFunction,
    release: Release | PathLike | None,
    *,
    is_dry: bool = False,
    out: PathLike | None = None,
    suites: Suites = None,
    split: str = "core",
    limit: int | None = None,
    mode: str = "generate",
    max_new_tokens: int | None = None,
    name: str | None = None,
    checker: bool = False,
    preset: str | None = None,
    cluster: str | None = None,
    adapter: PathLike | None = None,
    trust_remote_code: bool | None = None,
    **others: Any,
) -> _Plan:
    """Check everything and open the model. Nothing is written."""
    options = Options(
        mode,
        adapter=None if adapter is None else os.fspath(adapter),
        trust_remote_code=trust_remote_code or None,
        **others,
    )
    module = "function" if callable(model) else back_end_of(model)[0]
    options = checked(options, preset, is_local=module == "local")
    whole_number("--max-new-tokens", max_new_tokens)
    selection = Selection(release, checked_suites(suites, mode) if checker else suites, split, limit)
    if out is not None and not is_free(Path(out)) and not (Path(out) / INFO).is_file():
        raise TimeprobeError(f"{out} already exists and is not a run. Use another --out.")
    if cluster is not None and module.startswith("hosted"):
        raise TimeprobeError(f"--cluster does not apply to {model}. Raise --concurrency instead.")

    backend: Model
    if is_dry and module == "local":
        backend = Dry.unloaded(str(model), options.adapter)
    elif cluster is not None and not is_dry:
        from .models.cluster import open_cluster

        backend = open_cluster(cluster, model, options)
    else:
        backend = open_model(model, options)
    if isinstance(backend, Hosted):
        max_new_tokens = max_new_tokens or backend.max_new_tokens
        if not is_dry:
            backend.connect()
    if is_dry and not isinstance(backend, Dry):
        backend = Dry(backend.name, backend.source, backend.settings)
    asked = Hybrid(backend) if checker else backend

    name = name or asked.name
    folder = Path(out) if out is not None else Path("runs", f"{_slug(name)}-{mode}")
    budgets = {suite: max_new_tokens or suite_named(suite).MAX_NEW_TOKENS for suite in selection.suites}
    settings = {
        "mode": mode,
        **({"max_new_tokens": budgets} if mode == "generate" else {}),
        **sampling_settings(options),
        **asked.settings,
    }
    info = describe(selection, name, asked.source, asked.revision, settings, asked.libraries)
    info["versions"] |= getattr(backend, "versions", {})  # A cluster's are those of its workers.
    return _Plan(selection, backend, asked, budgets, folder, info)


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


def _requests(plan: _Plan, tried: Tried, purpose: str | None = None) -> Iterator[Request]:
    """Those that failed before come last, so that they cannot stop a run again before it reaches the rest."""
    return (
        Request(prompt, plan.budgets[suite], draw)
        for status in (("missing", "error") if tried.has_errors else ("missing",))
        for suite in plan.selection.suites
        for prompt in plan.selection.prompts(suite, purpose)
        for draw in range(plan.info["settings"].get("draws", 1))
        if tried.status(prompt.id, draw) == status
    )


def _answer(run: Run, plan: _Plan) -> None:
    tried = Tried(run.path / REPLIES)
    total = run.info["settings"].get("draws", 1) * sum(
        suite["count"] for suite in run.info["prompts"].values()
    )
    if tried.answered:
        log.warning(f"Resuming {run.path}: keeping its replies to {tried.answered:,} of {total:,} prompts.")
    amend(run, usage=None)  # A kill must not leave an old total behind.
    try:
        with (
            jsonl.appending(run.path / REPLIES) as save,
            tqdm(
                desc=plan.model.activity,
                total=total,
                initial=tried.answered,
                unit=" prompts",
                mininterval=0.2 if sys.stderr.isatty() else 30,
            ) as bar,
        ):
            for replies in plan.model.replies(_requests(plan, tried)):
                save(replies)
                bar.update(len(replies))
    finally:
        amend(run, usage=usage_of(run.path / REPLIES) or None)
