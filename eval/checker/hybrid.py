"""`eval --checker`: the model copies times out of a prompt's text, and `check_deadlines` decides."""

import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from timeprobe.core.chats import Chat
from timeprobe.core.errors import TimeprobeError
from timeprobe.core.files import bundled
from timeprobe.core.templates import Templates

from ..models import Model, Request
from ..parsing.markup import without_reasoning
from ..prompt import Choices
from ..replies import Reply, failed
from ..selection import Suites
from . import check_deadlines

SUITE = "deadlines"
REQUEST = "checker/request.jinja"
_TURN = "\n=====\n"


def checked_suites(suites: Suites, mode: str) -> str:
    if mode != "generate":
        raise TimeprobeError("--checker has the model write JSON, so it needs --mode generate.")
    if others := sorted(({suites} if isinstance(suites, str) else set(suites or ())) - {SUITE}):
        raise TimeprobeError(f"--checker decides {SUITE} only, not {others[0]}. Make that another run.")
    return SUITE


class Hybrid:
    """A reply's `text` is the verdict, or empty if there is none. Its `reasoning` is what the model wrote."""

    def __init__(self, model: Model) -> None:
        if model.source.startswith("baseline:"):
            raise TimeprobeError(f"{model.source} reads no text, so --checker does not apply to it.")
        source = (bundled("templates") / REQUEST).read_text("utf-8")
        self._model, self._turns = model, source.count(_TURN)
        self._template = Templates({REQUEST: source}, "timeprobe")
        self.name, self.source, self.revision = f"{model.name}+checker", model.source, model.revision
        self.libraries, self.activity = model.libraries, model.activity
        wording = hashlib.sha256(source.encode()).hexdigest()[:16]
        self.settings: Mapping[str, object] = {**model.settings, "checker": True, "checker_prompt": wording}

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        asked: dict[tuple[str, int], tuple[str, Choices]] = {}

        def extraction(request: Request) -> Request:
            prompt = request.prompt
            text = "\n\n".join(message["content"] for message in prompt.messages)
            asked[prompt.id, request.draw] = text, prompt.choices
            blind = replace(prompt, row={"id": prompt.row["id"]}, messages=self._chat(text), choices=None)
            return request._replace(prompt=blind)

        for batch in self._model.replies(map(extraction, requests)):
            yield [_decided(reply, *asked.pop((reply["id"], reply.get("draw", 0)))) for reply in batch]

    def _chat(self, text: str) -> Chat:
        turns = self._template.render(REQUEST, {"text": text}).split(_TURN, self._turns)
        return [{"role": ("user", "assistant")[n % 2], "content": turn} for n, turn in enumerate(turns)]


def _decided(reply: Reply, text: str, choices: Choices) -> Reply:
    if failed(reply):
        return reply
    written = "\n\n".join(filter(None, (reply.get("reasoning"), reply["text"])))
    try:
        deadlines = _extracted(without_reasoning(reply["text"]))
        verdict = check_deadlines(deadlines)
    except TimeprobeError:
        verdict = None
    if verdict is None or not _is_copied(deadlines, _words(text)):
        return reply | {"text": "", "reasoning": written}
    label = next(label for label, meaning in (choices or {}).items() if meaning == verdict)
    return reply | {"text": label, "reasoning": written, "finish_reason": "stop"}


def _extracted(text: str) -> Any:
    """The first JSON value, which must be whole: the start of a list would lack some deadlines."""
    opening = re.search(r"[{\[]", text)
    try:
        value = json.JSONDecoder().raw_decode(text, opening.start())[0] if opening else None
    except (ValueError, RecursionError):
        return None
    return value.get("deadlines", value) if isinstance(value, dict) else value


def _is_copied(value: Any, words: str) -> bool:
    """A value that is not in the text was made up or worked out by the model."""
    if isinstance(value, dict | list):
        return all(_is_copied(each, words) for each in (value.values() if isinstance(value, dict) else value))
    return not value or _words(value) in words


def _words(text: str) -> str:
    """So that "45 minutes" is found in "a 45-minute limit", but not in "145 minutes"."""
    words = re.findall(r"\d+(?:[.:]\d+)*|[a-z]+", text.lower().replace(".m.", "m"))
    return f" {' '.join(word.removesuffix('s') for word in words)} "
