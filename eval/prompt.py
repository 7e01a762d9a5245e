"""A prompt, and what scoring keeps of it."""

import hashlib
from dataclasses import dataclass
from typing import NamedTuple

import orjson

from timeprobe.core.chats import Chat
from timeprobe.core.jsonl import Row

Choices = dict[str, str] | None

# What a rating may be in choice mode.
RATING_GRID = tuple(f"{tenths / 10:.1f}" for tenths in range(-10, 11))


def labels(choices: Choices) -> tuple[str, ...]:
    """What the model may say, in the order shown."""
    return RATING_GRID if choices is None else tuple(choices)


@dataclass(frozen=True, slots=True)
class Prompt:
    id: str
    row: Row
    variant: dict[str, str]
    messages: Chat
    choices: Choices

    @classmethod
    def of(cls, row: Row, variant: dict[str, str], messages: Chat, choices: Choices) -> "Prompt":
        """The id covers the wording, so replies to one release can never be scored against another."""
        identity = [row["id"], variant, messages, choices and list(choices.items())]
        digest = hashlib.sha256(orjson.dumps(identity, option=orjson.OPT_SORT_KEYS))
        return cls(digest.hexdigest()[:16], row, variant, messages, choices)

    def record(self) -> Row:
        """The line that `timeprobe prompts` writes."""
        return {
            "id": self.id,
            "row_id": self.row["id"],
            "suite": self.row["suite"],
            "variant": self.variant,
            "messages": self.messages,
            "choices": self.choices,
        }


class Item(NamedTuple):
    """A prompt without its text."""

    id: str
    row: Row
    variant: dict[str, str]
    choices: Choices
