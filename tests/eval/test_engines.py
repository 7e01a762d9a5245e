"""Both engines against one prompt at a time, on tiny random models."""

import random

import pytest
import torch
from transformers import AutoConfig, AutoModelForCausalLM

from timeprobe.eval.models import tree
from timeprobe.eval.models.batches import Batches
from timeprobe.eval.models.engine import Question
from timeprobe.eval.models.tree import EXACT, Tree, is_exact

SIZES = {
    "vocab_size": 24,
    "hidden_size": 32,
    "intermediate_size": 48,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
    "head_dim": 8,
    "initializer_range": 0.3,
    "pad_token_id": 0,
    "bos_token_id": 1,
    "eos_token_id": 2,
}
STOPS = {2, 3}
INEXACT = {
    "mistral": {"sliding_window": 4},
    "gemma2": {"sliding_window": 4},
    "qwen2": {"use_sliding_window": True, "sliding_window": 4, "max_window_layers": 0},
    "llama": {"rope_parameters": {"rope_type": "dynamic", "factor": 2.0, "rope_theta": 1e4}},
    "bloom": {},
    "mamba": {},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "num_experts": 2, "use_mamba_kernels": False},
    "rwkv": {},
}


def tiny(kind, attention=None, **settings):
    torch.manual_seed(0)
    config = AutoConfig.for_model(kind, **SIZES | settings)
    return AutoModelForCausalLM.from_config(config, attn_implementation=attention).eval()


def questions():
    """Shared prefixes of every length, with a repeated prompt and one that is a prefix of others."""
    draw = random.Random(0)
    contexts = [tuple(draw.choices(range(24), k=12))]
    for _ in range(24):
        contexts.append(draw.choice(contexts)[: draw.randrange(14)] + tuple(draw.choices(range(24), k=4)))
    contexts += [contexts[3], contexts[0][:7], contexts[0][:1]]
    return [Question(context, [(5,), (6, 7), (6, 8), contexts[0][7:10]]) for context in contexts]


@torch.no_grad()
def next_logprobs(model, tokens):
    return model(torch.tensor([tokens])).logits[0, -1].log_softmax(-1)


def merged(batches):
    results = [item for batch in batches for item in batch.items()]
    assert sorted(index for index, _ in results) == list(range(len(results)))
    return [result for _, result in sorted(results)]


def assert_like_one_at_a_time(engine, model):
    asked = questions()
    for (context, options), scores in zip(asked, merged(engine.score(asked)), strict=True):
        expected = [
            sum(next_logprobs(model, context + option[:i])[token].item() for i, token in enumerate(option))
            for option in options
        ]
        assert scores == pytest.approx(expected, abs=1e-4)
    contexts = [question.context for question in asked]
    for context, reply in zip(contexts, merged(engine.generate(contexts, 6)), strict=True):
        expected = []
        while len(expected) < 6 and not STOPS & set(expected):
            expected.append(next_logprobs(model, (*context, *expected)).argmax().item())
        assert reply == expected


@pytest.fixture(autouse=True)
def small_packs(monkeypatch):
    monkeypatch.setattr(tree, "SCORE_NODES", 30)
    monkeypatch.setattr(tree, "GENERATE_NODES", 30)


@pytest.mark.parametrize(("kind", "attention"), [*((kind, "sdpa") for kind in EXACT), ("llama", "eager")])
def test_the_tree_is_exact_on_every_architecture_it_accepts(kind, attention):
    model = tiny(kind, attention, sliding_window=None)
    assert is_exact(model.config)
    assert_like_one_at_a_time(Tree(model, STOPS), model)


@pytest.mark.parametrize("kind", INEXACT)
def test_other_models_take_plain_batches_and_get_right_answers(kind):
    model = tiny(kind, **INEXACT[kind])
    model.generation_config.update(do_sample=True, repetition_penalty=5.0, no_repeat_ngram_size=1)
    assert not is_exact(model.config)
    assert_like_one_at_a_time(Batches(model, STOPS), model)


def test_the_tree_would_be_wrong_past_a_sliding_window():
    model = tiny("mistral", sliding_window=4)
    with pytest.raises(AssertionError):
        assert_like_one_at_a_time(Tree(model, STOPS), model)


def test_each_shared_prefix_is_computed_once_across_packs():
    model, computed = tiny("llama"), []
    model.get_input_embeddings().register_forward_hook(
        lambda _, inputs, __: computed.append(inputs[0].numel())
    )
    contexts = sorted({(*question.context, 23, 23, 23) for question in questions()})
    merged(Tree(model, STOPS).generate(contexts, 1))
    assert len(computed) > 3
    assert sum(computed) == len({context[:n] for context in contexts for n in range(1, len(context) + 1)})
