"""`baseline:NAME`: strategies that need no model, to show what a score is worth."""

from collections.abc import Callable, Iterator, Mapping

from timeprobe.core.errors import TimeprobeError, unknown
from timeprobe.core.seeds import hash64

from ..prompt import Prompt, labels
from ..replies import Reply
from ..suites import suite_named
from . import Options, Request, batched


def _always_open(prompt: Prompt, allowed: tuple[str, ...]) -> str:
    """A bias to act, whichever way the question is put."""
    for label, meaning in (prompt.choices or {}).items():
        if meaning == "open":
            return label
    raise TimeprobeError(f"baseline:open has no answer in {prompt.row['suite']}. Pass --suite deadlines.")


STRATEGIES: dict[str, Callable[[Prompt, tuple[str, ...]], str]] = {
    "first": lambda prompt, allowed: allowed[0],
    "last": lambda prompt, allowed: allowed[-1],
    "random": lambda prompt, allowed: allowed[hash64("baseline", prompt.id) % len(allowed)],
    "open": _always_open,
    "oracle": lambda prompt, allowed: suite_named(prompt.row["suite"]).oracle(prompt),
}


class Baseline:
    revision: str | None = None
    libraries: tuple[str, ...] = ()

    def __init__(self, name: str, options: Options) -> None:
        if name not in STRATEGIES:
            raise unknown("baseline", name, STRATEGIES)
        self.name = self.source = self.activity = f"baseline:{name}"
        options.allow(self.name)
        self.settings: Mapping[str, object] = {}
        self._pick, self._mode = STRATEGIES[name], options.mode

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        return batched((self._reply(request.prompt) for request in requests), 256)

    def _reply(self, prompt: Prompt) -> Reply:
        allowed = labels(prompt.choices)
        label = self._pick(prompt, allowed)
        reply: Reply = {"id": prompt.id, "text": label}
        if self._mode == "choice":
            reply["logprobs"] = dict.fromkeys(allowed) | {label: 0.0}
        return reply


open_model = Baseline
