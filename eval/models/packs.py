"""Attention over packs: small tries of prompts, each with its own keys and values.

One forward pass holds the new tokens of many packs, so the matrix products are large while each
token attends only within its pack. transformers calls `attend` in place of its own attention.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch.nn.functional import scaled_dot_product_attention

from .engine import Tokens, shared_length


class Pack:
    """A trie in which parents come first. It opens with what its first prompt shares with the pack before."""

    def __init__(self, first: Tokens, before: "Pack | None") -> None:
        self.tokens: list[int] = []
        self.depths: list[int] = []
        self.ends: dict[int, int] = {}  # Each prompt's newest node, by its place in the input.
        self.last: list[int] = []  # The nodes of the last prompt, which shares most with the next pack.
        self._parents: list[int] = []
        self._nodes: dict[tuple[int, int], int] = {}
        self._states: list[torch.Tensor] = []  # By layer: keys and values, as (2, heads, room, head size).
        # A prompt's last token is never inherited, since its logits are needed.
        shared = shared_length([before.tokens[node] for node in before.last], first[:-1]) if before else 0
        self._inherited = (before._states, torch.tensor(before.last[:shared])) if before and shared else None
        self._computed = len(self.path(first[:shared]))
        # For each node of the latest pass, the nodes that it sees. Inherited ones form a chain.
        self._seen = np.tri(shared, dtype=bool)
        self._masks: dict[tuple[object, ...], torch.Tensor] = {}

    @property
    def pending(self) -> range:
        return range(self._computed, len(self.tokens))

    def path(self, tokens: Sequence[int], parent: int = -1) -> list[int]:
        """The nodes of these tokens below `parent`, added where they are new."""
        nodes = []
        for token in tokens:
            node = self._nodes.setdefault((parent, token), len(self.tokens))
            if node == len(self.tokens):
                self.tokens.append(token)
                self._parents.append(parent)
                self.depths.append(self.depths[parent] + 1 if parent >= 0 else 0)
            nodes.append(parent := node)
        return nodes

    def grow(self, index: int, token: int) -> None:
        """Continue a prompt. The node is never shared with an earlier pass's, whose logits are gone."""
        if self._nodes.get(key := (self.ends[index], token), self._computed) < self._computed:
            del self._nodes[key]
        (self.ends[index],) = self.path([token], self.ends[index])

    def start_pass(self) -> None:
        """Each pending node's parent is pending too, or was in the pass before."""
        first, total = self._computed, len(self.tokens)
        seen = np.zeros((total - first, total), dtype=bool)
        for row, node in zip(seen, self.pending, strict=True):
            if (parent := self._parents[node]) >= first:
                row[:] = seen[parent - first]
            elif parent >= 0:
                row[:first] = self._seen[parent - first]
            row[node] = True
        self._seen, self._masks, self._computed = seen, {}, total

    def end_pass(self) -> None:
        self._inherited = None  # Or every pack would keep all those before it alive.

    def attend(
        self, layer: int, query: torch.Tensor, new: torch.Tensor, scale: float | None, window: int | None
    ) -> torch.Tensor:
        """`query` is (key heads, queries to each, tokens, head size), and `new` their keys and values."""
        heads, group, count, size = query.shape
        keys, values = self._stored(layer, new)[:, None]
        # The queries of one key head go in as one long run, so that its keys are read once.
        runs = query.reshape(1, heads, group * count, size)
        mask = self._mask(group, window, query)
        return scaled_dot_product_attention(runs, keys, values, mask, scale=scale).view(query.shape)

    def _stored(self, layer: int, new: torch.Tensor) -> torch.Tensor:
        total = self._computed
        first = total - new.shape[2]
        if layer == len(self._states):
            self._states.append(new.new_empty(2, new.shape[1], total, new.shape[3]))
            if self._inherited:
                states, nodes = self._inherited
                self._states[layer][:, :, :first] = states[layer].index_select(2, nodes.to(new.device))
        elif total > self._states[layer].shape[2]:
            larger = new.new_empty(2, new.shape[1], total + total // 2, new.shape[3])
            larger[:, :, :first] = self._states[layer][:, :, :first]
            self._states[layer] = larger
        self._states[layer][:, :, first:total] = new
        return self._states[layer][:, :, :total]

    def _mask(self, group: int, window: int | None, like: torch.Tensor) -> torch.Tensor:
        if (key := (window, like.device, like.dtype)) not in self._masks:
            seen = self._seen
            if window:
                depths = np.array(self.depths)
                seen = seen & (depths[-len(seen) :, None] - depths < window)
            mask = torch.zeros(seen.shape, dtype=like.dtype).masked_fill_(~torch.from_numpy(seen), -torch.inf)
            self._masks[key] = mask.to(like.device).repeat(group, 1)
        return self._masks[key]


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    mask: None,
    *,
    packs: Sequence[tuple[Pack, slice]],
    scaling: float | None = None,
    sliding_window: int | None = None,
    **others: object,
) -> tuple[torch.Tensor, None]:
    """`packs` comes from the call of the model, and gives each pack's rows of the pass."""
    queries, new = torch.unflatten(query[0], 0, (key.shape[1], -1)), torch.cat([key, value])
    output = query.new_empty(query.shape[2], *queries.shape[:2], query.shape[3])
    for pack, rows in packs:
        mixed = pack.attend(module.layer_idx, queries[:, :, rows], new[:, :, rows], scaling, sliding_window)
        output[rows] = mixed.permute(2, 0, 1, 3)
    return output.flatten(1, 2)[None], None
