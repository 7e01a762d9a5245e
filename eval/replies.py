"""A run's `replies.jsonl`: raw replies in the order they arrived, read back by prompt id."""

from collections.abc import Iterator
from pathlib import Path
from typing import IO

from timeprobe.core import jsonl, schemas
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.jsonl import Row

Reply = Row


def reply_key(reply: Reply) -> tuple[int, str]:
    """What tells apart the replies to one prompt."""
    return reply.get("draw", 0), reply.get("participant", "")


def failed(reply: Reply) -> bool:
    return "error" in reply


def scan(path: Path) -> Iterator[tuple[int, Reply]]:
    """Each reply and its offset in the file. A torn last line is dropped."""
    fits = schemas.checker("reply")
    offset = 0
    with path.open("rb") as file:
        for number, text in enumerate(file, 1):
            if text.strip() and not jsonl.is_torn(text):
                reply = jsonl.parse(text, path, number)
                if not fits(reply):
                    raise TimeprobeError(f"{path}, line {number}: {schemas.fault('reply', reply)}.")
                yield offset, reply
            offset += len(text)


class Index:
    """Where each prompt's replies lie. Only offsets are held, so long replies cost no memory."""

    def __init__(self, path: Path, file: IO[bytes]) -> None:
        self._path, self._file = path, file
        self._first: dict[str, int] = {}
        self._later: dict[str, list[int]] = {}
        for offset, reply in scan(path):
            if self._first.setdefault(reply["id"], offset) != offset:
                self._later.setdefault(reply["id"], []).append(offset)

    def take(self, prompt_id: str) -> list[Reply]:
        """The prompt's replies, one per draw and participant. A success supersedes an error."""
        first = self._first.pop(prompt_id, None)
        if first is None:
            return []
        replies: dict[tuple[int, str], Reply] = {}
        for offset in (first, *self._later.pop(prompt_id, ())):
            self._file.seek(offset)
            reply = jsonl.parse(self._file.readline(), self._path)
            key = reply_key(reply)
            if key not in replies or failed(replies[key]):
                replies[key] = reply
            elif not failed(reply):
                raise TimeprobeError(
                    f"{self._path} answers prompt {prompt_id} twice. Remove one of its lines."
                )
        return list(replies.values())

    def check_all_taken(self) -> None:
        if self._first:
            raise TimeprobeError(
                f"{self._path} has {len(self._first):,} replies to prompts that are not this run's, "
                f"such as {next(iter(self._first))}. Remove them."
            )
