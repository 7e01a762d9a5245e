"""The prefix-tree engine: each shared prefix is computed once, to score choices and to generate.

Prompts are sorted and packed into one sequence that holds each distinct prefix once. A token's
position is its depth, and a 4D mask shows it only its ancestors. The keys and values along a
pack's last prompt are kept, since in sorted order no other prompt shares more with the next pack.
"""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

import torch
from transformers import DynamicCache

from .engine import Question, Tokens, cache_argument, shared_length

# Attention is dense within a pack, so a larger one is slower per token. Decoding needs many live
# branches to fill a step, which is worth a larger one.
SCORE_NODES = 512
GENERATE_NODES = 1536
MAX_PROMPTS = 256

# Architectures that take all order from `position_ids` and all context from the mask. The tests check
# each. On others (recurrent layers, ALiBi, local attention) the mask is silently wrong.
EXACT = (
    "gemma", "gpt2", "gpt_neox", "granite", "llama", "mistral", "olmo2", "phi3", "qwen2", "qwen3",
    "smollm3",
)  # fmt: skip


def is_exact(config: Any) -> bool:
    """Whether the tree gives this model's own results."""
    rope = (getattr(config, "rope_parameters", None) or {}).get("rope_type", "default")
    return (
        config.model_type in EXACT
        and config._attn_implementation in ("sdpa", "eager")
        and not getattr(config, "sliding_window", None)
        and set(getattr(config, "layer_types", None) or ()) <= {"full_attention"}
        and rope in ("default", "linear", "llama3", "yarn")  # Others change with the longest prompt.
        and not getattr(config, "use_bidirectional_attention", False)
    )


class _Pack:
    """A trie of tokens in which parents come first. The first `cached` nodes are already computed."""

    def __init__(self, cached: Tokens) -> None:
        self.tokens: list[int] = []
        self.parents: list[int] = []
        self.depths: list[int] = []
        self.ends: dict[int, int] = {}  # Each prompt's last node, by its place in the input.
        self._nodes: dict[tuple[int, int], int] = {}
        self.cached = len(self.path(cached))

    def path(self, tokens: Sequence[int], parent: int = -1) -> list[int]:
        """The nodes of these tokens below `parent`, added where they are new."""
        nodes = []
        for token in tokens:
            node = self._nodes.setdefault((parent, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self.parents.append(parent)
                self.depths.append(self.depths[parent] + 1 if parent >= 0 else 0)
            nodes.append(parent := node)
        return nodes

    def ancestors(self) -> torch.Tensor:
        """Row i marks node i and those above it."""
        seen = torch.eye(len(self.tokens), dtype=torch.bool)
        rows = seen.numpy()
        for node, parent in enumerate(self.parents):
            if parent >= 0:
                rows[node] |= rows[parent]
        return seen


class Tree:
    name = "prefix tree"

    def __init__(self, model: Any, stops: Collection[int]) -> None:
        self._model, self._stops = model, stops
        self._cache_argument = str(cache_argument(model))
        self._kept: Tokens = ()
        self._kept_states: list[tuple[torch.Tensor, torch.Tensor]] = []

    def score(self, questions: Sequence[Question]) -> Iterator[dict[int, list[float]]]:
        for pack in self._packs(questions, SCORE_NODES):
            rows: dict[int, int] = {}  # The nodes whose next token matters, and their rows of the logits.
            reads: list[tuple[int, int]] = []
            for index, end in pack.ends.items():
                for option in questions[index].options:
                    nodes = [end, *pack.path(option[:-1], end)]
                    reads += zip((rows.setdefault(node, len(rows)) for node in nodes), option, strict=True)
            logits, _, _ = self._prefill(pack, list(rows))
            at, tokens = torch.tensor(reads, device=logits.device).T
            steps = iter((logits[at, tokens] - logits.logsumexp(dim=-1)[at]).tolist())
            yield {
                index: [sum(next(steps) for _ in option) for option in questions[index].options]
                for index in pack.ends
            }

    def generate(self, contexts: Sequence[Tokens], budget: int) -> Iterator[dict[int, list[int]]]:
        for pack in self._packs([Question(context, ()) for context in contexts], GENERATE_NODES):
            ends = list(pack.ends.values())
            logits, cache, seen = self._prefill(pack, ends)
            seen = seen[ends]
            replies: dict[int, list[int]] = {index: [] for index in pack.ends}
            live = list(replies)
            for step in range(budget):
                for index, token in zip(live, logits.argmax(dim=-1).tolist(), strict=True):
                    replies[index].append(token)
                going = [row for row, index in enumerate(live) if replies[index][-1] not in self._stops]
                if not going or step == budget - 1:
                    break
                # Each live branch gains one node, which sees its own branch and itself.
                live = [live[row] for row in going]
                seen = torch.cat([seen[going], torch.eye(len(live), dtype=torch.bool)], dim=1)
                tokens = [replies[index][-1] for index in live]
                depths = [len(contexts[index]) + step for index in live]
                logits = self._forward(tokens, depths, seen, cache, range(len(live)))
            yield replies

    def _packs(self, questions: Sequence[Question], size: int) -> Iterator[_Pack]:
        """Each pack must be run before the next is asked for, which starts from what that left."""
        pack = None
        for index in sorted(range(len(questions)), key=lambda index: questions[index].context):
            context, options = questions[index]
            # A prompt's last token is never taken from the cache, since its logits are needed.
            pack = pack or _Pack(context[: shared_length(self._kept, context[:-1])])
            pack.ends[index] = end = pack.path(context)[-1]
            for option in options:
                pack.path(option[:-1], end)
            if len(pack.tokens) - pack.cached >= size or len(pack.ends) == MAX_PROMPTS:
                yield pack
                pack = None
        if pack:
            yield pack

    def _prefill(self, pack: _Pack, wanted: list[int]) -> tuple[torch.Tensor, Any, torch.Tensor]:
        """The wanted nodes' logits, the cache of all nodes, and the pack's ancestors."""
        first, cache, seen = pack.cached, DynamicCache(), pack.ancestors()
        for layer, (keys, values) in enumerate(self._kept_states if first else ()):
            cache.update(keys[:, :, :first], values[:, :, :first], layer)
        rows = [node - first for node in wanted]
        logits = self._forward(pack.tokens[first:], pack.depths[first:], seen[first:], cache, rows)

        last = seen[next(reversed(pack.ends.values()))].nonzero()[:, 0].tolist()
        self._kept = tuple(pack.tokens[node] for node in last)
        self._kept_states = [(layer.keys[:, :, last], layer.values[:, :, last]) for layer in cache.layers]
        return logits, cache, seen

    def _forward(
        self, tokens: list[int], depths: list[int], seen: torch.Tensor, cache: Any, wanted: Sequence[int]
    ) -> torch.Tensor:
        device, dtype = self._model.device, self._model.dtype
        # The mask is additive: eager attention misreads a boolean one.
        mask = torch.zeros(seen.shape, dtype=dtype).masked_fill_(~seen, torch.finfo(dtype).min)
        with torch.no_grad():
            logits: torch.Tensor = self._model(
                input_ids=torch.tensor([tokens], device=device),
                position_ids=torch.tensor([depths], device=device),
                attention_mask=mask[None, None].to(device),
                use_cache=True,
                logits_to_keep=torch.tensor(wanted, device=device),
                **{self._cache_argument: cache},
            ).logits
        return logits[0].float()
