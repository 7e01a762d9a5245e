"""The model behind `--paraphraser`. Its replies are saved as they come, so that a killed build resumes."""

import hashlib
import logging
from pathlib import Path

from tqdm import tqdm

from timeprobe.core import jsonl
from timeprobe.core.chats import Chat, TextFunction, name_of, texts_from
from timeprobe.core.errors import TimeprobeError

log = logging.getLogger(__name__)

BATCH = 16


class Paraphraser:
    def __init__(self, function: TextFunction, out: Path) -> None:
        if not callable(function):
            raise TimeprobeError("The paraphraser must be a function: see timeprobe.eval.text_function.")
        self.name = name_of(function)
        self.saved = out.resolve().with_name(f"{out.resolve().name}.paraphrases.jsonl")
        self.used = False
        self._function = function

    def replies(self, chats: list[Chat]) -> list[str]:
        self.used = True
        try:
            return self._replies(chats)
        finally:
            if self.saved.is_file() and not self.saved.stat().st_size:
                self.saved.unlink()

    def _replies(self, chats: list[Chat]) -> list[str]:
        keys = [
            hashlib.sha256(jsonl.line({"model": self.name, "chat": chat})).hexdigest()[:16] for chat in chats
        ]
        self.saved.parent.mkdir(parents=True, exist_ok=True)
        with jsonl.appending(self.saved) as save:
            texts = {str(row.get("id")): str(row.get("text")) for row in jsonl.read(self.saved)}
            # Sorted, so that chats with the same examples are asked together.
            left = sorted(
                ((key, chat) for key, chat in zip(keys, chats, strict=True) if key not in texts),
                key=lambda item: str(item[1]),
            )
            if len(left) < len(chats):
                log.warning(f"Resuming from {self.saved}: {len(chats) - len(left):,} pairs are done.")
            with tqdm(
                desc="paraphrasing", total=len(chats), initial=len(chats) - len(left), unit=" pairs"
            ) as bar:
                for start in range(0, len(left), BATCH):
                    batch = dict(left[start : start + BATCH])
                    new = dict(zip(batch, texts_from(self._function, list(batch.values())), strict=True))
                    save({"id": key, "text": text} for key, text in new.items())
                    texts |= new
                    bar.update(len(new))
        return [texts[key] for key in keys]
