"""`eval --dry-run`: a back end that counts what it is asked, and asks no model."""

import re
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass

from timeprobe.core.chats import Chat

from ..replies import Reply
from . import Request, batched, local_names
from .hosted.ledger import key_of

# Most tokenizers give a token to a common word, to up to three digits, and to a mark or a line break.
_PIECE = re.compile(r"[A-Za-z]{1,9}|\d{1,3}| (?=\d)|[^\w\s]{1,2}|\n+|\S")
_TURN_TOKENS = 4


@dataclass(frozen=True)
class Cost:
    """What an `evaluate` call would still ask. Each draw counts as a prompt."""

    prompts: int
    prompt_tokens: int  # An estimate, made without the model's tokenizer.
    max_completion_tokens: int
    answered: int  # By the run so far.
    sent: int  # In batches that are yet to be collected.


def estimated_tokens(chat: Chat) -> int:
    """With the opening of the reply's turn."""
    return _TURN_TOKENS + sum(_TURN_TOKENS + len(_PIECE.findall(turn["content"])) for turn in chat)


class Dry:
    revision: str | None = None
    libraries: tuple[str, ...] = ()
    activity = "counting"
    is_unloaded = False

    def __init__(self, name: str, source: str, settings: Mapping[str, object]) -> None:
        self.name, self.source, self.settings = name, source, settings
        self.in_batches: Container[str] = ()
        self.prompts = self.prompt_tokens = self.max_completion_tokens = self.sent = 0

    @classmethod
    def unloaded(cls, name: str, adapter: str | None) -> "Dry":
        """In place of a local model, whose revision and settings stay unknown."""
        dry = cls(*local_names(name, adapter), {})
        dry.is_unloaded = True
        return dry

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        return batched(map(self._count, requests), 256)

    def _count(self, request: Request) -> Reply:
        if key_of(request) in self.in_batches:
            self.sent += 1
        else:
            self.prompts += 1
            self.prompt_tokens += estimated_tokens(request.prompt.messages)
            self.max_completion_tokens += request.max_new_tokens
        return request.reply(error="A dry run asks no model.")
