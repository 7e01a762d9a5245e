"""The plain engine, for any causal model.

Only sequences of one length share a batch. With no padding, nothing depends on how a model treats
masks or positions, which several get silently wrong.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from transformers import GenerationConfig

from . import batched
from .engine import Question, Tokens, cache_argument

SCORE_TOKENS = 1024  # Logits take this many times the vocabulary.
GENERATE_PROMPTS = 32
QUESTIONS_AT_ONCE = 16


class Batches:
    name = "plain batches"

    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self._model, self._stops = model, stops
        # A model's own sampling and repetition penalty would survive a config passed to generate().
        model.generation_config = GenerationConfig(
            do_sample=False,
            repetition_penalty=1.0,
            eos_token_id=sorted(stops) or None,
            pad_token_id=min(stops, default=0),
        )

    def score(self, questions: Sequence[Question]) -> Iterator[dict[int, list[float]]]:
        for indexes in batched(range(len(questions)), QUESTIONS_AT_ONCE):
            # Options that differ only in their last token are read from one sequence.
            readers = defaultdict(list)
            for index in indexes:
                for place, option in enumerate(questions[index].options):
                    readers[questions[index].context + option[:-1]].append((index, place, option))
            results = {index: [0.0] * len(questions[index].options) for index in indexes}
            sequences = list(readers)
            for length, members in _by_length(sequences).items():
                for batch in batched(
                    (sequences[member] for member in members), max(SCORE_TOKENS // length, 1)
                ):
                    with torch.no_grad():
                        logits = self._model(input_ids=self._tensor(batch), use_cache=False).logits
                    for sequence, row in zip(batch, logits, strict=True):
                        for index, place, option in readers[sequence]:
                            steps = row[-len(option) :].float().log_softmax(dim=-1)
                            results[index][place] = steps[range(len(option)), list(option)].sum().item()
            yield results

    def generate(self, contexts: Sequence[Tokens], budget: int) -> Iterator[dict[int, list[int]]]:
        # A model that keeps a state of its own may mix up a batch while decoding, as RWKV does.
        size = GENERATE_PROMPTS if cache_argument(self._model) else 1
        for length, members in _by_length(contexts).items():
            for batch in batched(members, size):
                tokens = self._tensor([contexts[index] for index in batch])
                output = self._model.generate(
                    tokens, attention_mask=torch.ones_like(tokens), max_new_tokens=budget
                )
                yield dict(zip(batch, map(self._until_stop, output[:, length:].tolist()), strict=True))

    def _tensor(self, sequences: list[Tokens]) -> torch.Tensor:
        return torch.tensor(sequences, device=self._model.device)

    def _until_stop(self, tokens: list[int]) -> list[int]:
        return tokens[: next((i + 1 for i, token in enumerate(tokens) if token in self._stops), len(tokens))]


def _by_length(sequences: Sequence[Tokens]) -> dict[int, list[int]]:
    groups = defaultdict(list)
    for index, sequence in enumerate(sequences):
        groups[len(sequence)].append(index)
    return groups
