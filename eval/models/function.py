"""Between back ends and plain functions from a list of chats to a list of texts."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from timeprobe.core.chats import Chat, TextFunction, name_of, texts_from
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import PathLike

from ..prompt import Prompt
from ..replies import Reply, failed
from . import Model, Options, Request, batched, open_model

BATCH = 64


class Function:
    """A user's function as a back end."""

    source = "function"
    revision: str | None = None
    libraries: tuple[str, ...] = ()

    def __init__(self, function: TextFunction, options: Options) -> None:
        if options.mode != "generate":
            raise TimeprobeError(
                'A function gives texts, not log-probabilities, so it needs mode="generate".'
            )
        options.allow("a function", "draws")
        self.name = self.activity = name_of(function)
        self.settings: Mapping[str, object] = {}
        self._function = function

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        for batch in batched(requests, BATCH):
            texts = texts_from(self._function, [request.prompt.messages for request in batch])
            yield [request.reply(text=text) for request, text in zip(batch, texts, strict=True)]


def text_function(model: PathLike, *, max_new_tokens: int = 1024) -> TextFunction:
    """Any MODEL as a function, such as `generate` takes for its paraphraser. It loads on the first call."""
    opened: list[Model] = []

    def function(chats: list[Chat]) -> list[str]:
        if not opened:
            opened.append(open_model(model, Options("generate")))
        prompts = [
            Prompt.of({"id": f"chat {n}", "suite": "none"}, {}, chat, None) for n, chat in enumerate(chats)
        ]
        batches = opened[0].replies(Request(prompt, max_new_tokens) for prompt in prompts)
        replies = {reply["id"]: reply for batch in batches for reply in batch}
        if error := next(filter(failed, replies.values()), None):
            raise TimeprobeError(f"{model} failed: {error['error']}")
        return [replies[prompt.id]["text"] for prompt in prompts]

    # A folder is known by its own name alone, since a release must hold no path of this machine.
    function.__name__ = Path(model).resolve().name if Path(model).exists() else str(model)
    return function
