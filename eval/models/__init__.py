"""The seam between the run and a model. Each back end is a module here, with an `open_model`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple, Protocol, TypeVar, cast

from timeprobe.core.chats import TextFunction
from timeprobe.core.errors import TimeprobeError, missing_extra, unknown
from timeprobe.core.files import PathLike

from ..prompt import Prompt
from ..replies import Reply

T = TypeVar("T")

MODES = ("generate", "choice")
# MODEL's prefix, and the back end's module. A name with no prefix is a local model.
BACK_ENDS = {
    "baseline": "baseline",
    "openai": "hosted.openai_chat",
    "openai-batch": "hosted.openai_batch",
    "anthropic-batch": "hosted.anthropic_batch",
}
HOSTED_OPTIONS = ("base_url", "extra_body", "concurrency", "timeout")


class Unfinished(TimeprobeError):
    """A run stopped for a cause that may pass. The same call goes on with it."""


@dataclass(frozen=True)
class Options:
    mode: str
    revision: str | None = None
    device: str | None = None
    dtype: str | None = None
    quantize: str | None = None
    adapter: str | None = None
    temperature: float | None = None  # Unset for greedy replies.
    top_p: float | None = None
    seed: int | None = None
    draws: int | None = None
    thinking: bool | None = None  # Unset for whatever the chat template does by itself.
    trust_remote_code: bool | None = None
    base_url: str | None = field(default=None, repr=False)  # These two may hold secrets.
    extra_body: Mapping[str, Any] | str | None = field(default=None, repr=False)
    concurrency: int | None = None
    timeout: float | None = None

    def allow(self, model: str, *names: str) -> None:
        """Refuse any other option, which would be ignored in silence."""
        for option in fields(self):
            if option.name not in ("mode", *names) and getattr(self, option.name) is not None:
                raise TimeprobeError(f"--{option.name.replace('_', '-')} does not apply to {model}.")


class Request(NamedTuple):
    prompt: Prompt
    max_new_tokens: int
    draw: int = 0

    def reply(self, **content: object) -> Reply:
        """A reply that says what it answers."""
        return {"id": self.prompt.id, **({"draw": self.draw} if self.draw else {}), **content}


class Model(Protocol):
    name: str  # The run's name, unless the user gives one.
    source: str  # What identifies the model in run.json.
    revision: str | None
    settings: Mapping[str, object]  # Whatever else can change a reply. Never a key.
    libraries: tuple[str, ...]  # Packages whose versions are recorded.
    activity: str  # Shown beside the progress bar.

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        """One reply per request, in any order. Each list, of at most 256, is saved as it comes."""


def back_end_of(model: PathLike) -> tuple[str, str]:
    """The back end's module, and the name that it knows the model by."""
    name = os.fspath(model)
    prefix, colon, rest = name.partition(":")
    if not colon or len(prefix) < 2 or Path(name).exists():  # One letter is a Windows drive.
        return "local", name
    if prefix not in BACK_ENDS:
        raise unknown("back end", prefix, BACK_ENDS, name)
    return BACK_ENDS[prefix], rest


def local_names(model: str, adapter: str | None) -> tuple[str, str]:
    """A local model's `name` and `source`, which a dry run must know without torch."""
    source = str(Path(model)) if Path(model).exists() else model
    return source + (f"+{Path(adapter).resolve().name}" if adapter else ""), source


def open_model(model: PathLike | TextFunction, options: Options) -> Model:
    if callable(model):
        from .function import Function

        return Function(model, options)
    module, name = back_end_of(model)
    try:
        back_end = import_module(f".{module}", __package__)
    except ImportError as error:  # The hosted modules import their extra later, when they connect.
        raise missing_extra("local", error) from None
    return cast(Model, back_end.open_model(name, options))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch
