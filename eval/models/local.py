"""A transformers model on this machine, on the prefix tree where that is exact."""

import math
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path

from timeprobe.core.errors import TimeprobeError

from ..prompt import Prompt, labels
from ..replies import Reply
from . import Options, Request, batched
from .batches import Batches
from .chat import ChatFormat
from .checkpoint import load_checkpoint
from .engine import Engine
from .tree import Tree, is_exact

WINDOW = 2048  # Prompts are sorted, and their prefixes shared, within this many.


class Local:
    libraries: tuple[str, ...] = ("torch", "transformers", "tokenizers")

    def __init__(self, name: str, options: Options) -> None:
        model, tokenizer, self.revision = load_checkpoint(name, options)
        self.name = self.source = str(Path(name)) if Path(name).exists() else name
        self._mode = options.mode
        self._format = ChatFormat(tokenizer)
        self._positions = getattr(model.config.get_text_config(), "max_position_embeddings", None) or math.inf
        stops = model.generation_config.eos_token_id
        self._stops = {*(stops if isinstance(stops, list) else [stops]), tokenizer.eos_token_id} - {None}
        self._engine: Engine = (Tree if is_exact(model.config) else Batches)(model, self._stops)
        self.activity = self._engine.name
        self.settings: Mapping[str, object] = {
            "device": model.device.type,
            "dtype": str(model.dtype).removeprefix("torch."),
            "engine": self._engine.name,
            "chat_template": self._format.fingerprint,
        }

    def replies(self, requests: Iterator[Request]) -> Iterator[list[Reply]]:
        for budget, group in groupby(requests, key=lambda request: request.max_new_tokens):
            for prompts in batched((request.prompt for request in group), WINDOW):
                yield from (
                    self._choose(prompts) if self._mode == "choice" else self._generate(prompts, budget)
                )

    def _choose(self, prompts: list[Prompt]) -> Iterator[list[Reply]]:
        questions = [self._format.question(prompt) for prompt in prompts]
        for prompt, (context, options) in zip(prompts, questions, strict=True):
            self._check_fits(prompt, len(context) + max(map(len, options)))
        for batch in self._engine.score(questions):
            yield [_choice(prompts[index], logprobs) for index, logprobs in batch.items()]

    def _generate(self, prompts: list[Prompt], budget: int) -> Iterator[list[Reply]]:
        contexts = [self._format.context(prompt) for prompt in prompts]
        for prompt, context in zip(prompts, contexts, strict=True):
            self._check_fits(prompt, len(context) + budget)
        for batch in self._engine.generate(contexts, budget):
            yield [self._generated(prompts[i], len(contexts[i]), tokens) for i, tokens in batch.items()]

    def _generated(self, prompt: Prompt, prompt_tokens: int, tokens: list[int]) -> Reply:
        stopped = tokens[-1] in self._stops
        return {
            "id": prompt.id,
            "text": self._format.text(tokens[:-1] if stopped else tokens),
            "finish_reason": "stop" if stopped else "length",
            "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": len(tokens)},
        }

    def _check_fits(self, prompt: Prompt, tokens: int) -> None:
        if tokens > self._positions:
            raise TimeprobeError(
                f"Row {prompt.row['id']} needs {tokens:,} tokens with its reply, "
                f"but {self.name} has room for {self._positions:,}."
            )


def _choice(prompt: Prompt, logprobs: list[float]) -> Reply:
    if any(map(math.isnan, logprobs)):
        return {"id": prompt.id, "error": "The model gave NaN. Try --dtype float32."}
    by_label = dict(zip(labels(prompt.choices), logprobs, strict=True))
    return {"id": prompt.id, "text": max(by_label, key=by_label.__getitem__), "logprobs": by_label}


open_model = Local
