"""From chats to a local model's tokens."""

import hashlib
import json
import re
from datetime import datetime
from typing import Any

from timeprobe.core.chats import Chat
from timeprobe.core.errors import TimeprobeError

from ..prompt import Prompt, labels
from .engine import Question, Tokens, shared_length

# Some chat templates state today's date. Left alone, that would change replies from day to day.
TEMPLATE_DATE = datetime(2025, 1, 1)
_TODAY = re.compile(r"""strftime_now\(\s*(["'])(.*?)\1\s*\)""")
BASE_MODEL_CUE = "\n\nAnswer:"
_TAIL = 8  # How far back a label can change the tokens before it.


class ChatFormat:
    def __init__(self, tokenizer: Any) -> None:
        self._tokenizer = tokenizer
        self._is_chat = tokenizer.chat_template is not None
        self._template = self._is_chat and _TODAY.sub(
            lambda call: json.dumps(TEMPLATE_DATE.strftime(call[2])), tokenizer.get_chat_template()
        )
        self._control = [token.content for token in tokenizer.added_tokens_decoder.values() if token.special]
        self._options: dict[tuple[Tokens, tuple[str, ...]], tuple[int, list[Tokens]]] = {}
        sample = self._render([{"role": "user", "content": "?"}])
        self.fingerprint = hashlib.sha256(sample.encode()).hexdigest()[:16]
        self._opening = "<think>" if sample.rstrip().endswith("<think>") else ""

    def context(self, prompt: Prompt) -> Tokens:
        for token in self._control:
            if any(token in message["content"] for message in prompt.messages):
                raise TimeprobeError(f"Row {prompt.row['id']} holds {token}, a control token of this model.")
        return self._encode(self._render(prompt.messages))

    def question(self, prompt: Prompt) -> Question:
        """The prompt with its labels, tokenised as they would be in the whole text."""
        context, allowed = self.context(prompt), labels(prompt.choices)
        key = (context[-_TAIL:], allowed)
        if key not in self._options:
            text = self._render(prompt.messages) + ("" if self._is_chat else " ")
            wholes = [self._encode(text + label) for label in allowed]
            # A label can merge with the end of the prompt. That end is then scored with every label.
            kept = min(shared_length(context, whole[:-1]) for whole in wholes)
            self._options[key] = (len(context) - kept, [whole[kept:] for whole in wholes])
        moved, options = self._options[key]
        return Question(context[: len(context) - moved], options)

    def text(self, tokens: list[int]) -> str:
        """A reply's text. Where the template opened a trace, the tag is restored so that it reads as one."""
        return self._opening + str(self._tokenizer.decode(tokens, skip_special_tokens=True))

    def _render(self, chat: Chat) -> str:
        if not self._is_chat:
            return "\n\n".join(message["content"] for message in chat) + BASE_MODEL_CUE
        return str(
            self._tokenizer.apply_chat_template(
                chat, chat_template=self._template, tokenize=False, add_generation_prompt=True
            )
        )

    def _encode(self, text: str) -> Tokens:
        # A chat template writes its own BOS.
        return tuple(self._tokenizer.encode(text, add_special_tokens=not self._is_chat))
