"""The seam between the run and a model. Each back end is a module here, with an `open_model`."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from importlib import import_module
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Protocol, TypeVar, cast

from timeprobe.core.chats import TextFunction
from timeprobe.core.errors import TimeprobeError, missing_extra, unknown
from timeprobe.core.files import PathLike

from ..prompt import Prompt
from ..replies import Reply

T = TypeVar("T")

MODES = ("generate", "choice")
# MODEL's prefix, and the back end's module. A name with no prefix is a local model.
BACK_ENDS = {"baseline": "baseline"}


@dataclass(frozen=True)
class Options:
    mode: str
    revision: str | None = None
    device: str | None = None
    dtype: str | None = None

    def refuse(self, model: str, *names: str) -> None:
        """For options that would otherwise be ignored in silence."""
        for name in names:
            if getattr(self, name) is not None:
                raise TimeprobeError(f"--{name} does not apply to {model}.")


class Request(NamedTuple):
    prompt: Prompt
    max_new_tokens: int


class Model(Protocol):
    name: str  # The run's name, unless the user gives one.
    source: str  # What identifies the model in run.json.
    revision: str | None
    settings: Mapping[str, object]  # Whatever else can change a reply. Never a key.
    libraries: tuple[str, ...]  # Packages whose versions are recorded.
    activity: str  # Shown beside the progress bar.

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        """One reply per request, in any order. Each list, of at most 256, is saved as it comes."""


def open_model(model: PathLike | TextFunction, options: Options) -> Model:
    if callable(model):
        from .function import Function

        return Function(model, options)
    name, module = os.fspath(model), "local"
    prefix, colon, rest = name.partition(":")
    if colon and len(prefix) > 1 and not Path(name).exists():  # One letter is a Windows drive.
        if prefix not in BACK_ENDS:
            raise unknown("back end", prefix, BACK_ENDS, name)
        name, module = rest, BACK_ENDS[prefix]
    try:
        back_end = import_module(f".{module}", __package__)
    except ImportError as error:
        raise missing_extra(module, error) from None
    return cast(Model, back_end.open_model(name, options))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    while batch := list(islice(stream, size)):
        yield batch
