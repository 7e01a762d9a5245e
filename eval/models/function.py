"""A user's own function, from a list of chats to a list of texts."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from timeprobe.core.errors import TimeprobeError, one_line

from ..prompt import Chat
from ..replies import Reply
from . import Options, Request, batched

BATCH = 64


class Function:
    source = "function"
    revision: str | None = None
    libraries: tuple[str, ...] = ()

    def __init__(self, function: Callable[[list[Chat]], Sequence[str]], options: Options) -> None:
        if options.mode != "generate":
            raise TimeprobeError(
                'A function gives texts, not log-probabilities, so it needs mode="generate".'
            )
        options.refuse("a function", "revision", "device", "dtype")
        self.name = self.activity = getattr(function, "__name__", type(function).__name__)
        self.settings: Mapping[str, object] = {}
        self._function = function

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        for batch in batched(requests, BATCH):
            result: object = self._function([request.prompt.messages for request in batch])
            texts = list(result) if isinstance(result, Iterable) and not isinstance(result, str) else []
            if len(texts) != len(batch) or not all(isinstance(text, str) for text in texts):
                raise TimeprobeError(
                    f"{self.name} must return a list of {len(batch)} texts, one for each chat, "
                    f"not {one_line(repr(texts or result), 80)}."
                )
            yield [
                {"id": request.prompt.id, "text": str(text)}
                for request, text in zip(batch, texts, strict=True)
            ]
