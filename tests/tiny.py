"""Tiny random models in a folder, with a real chat tokenizer."""

import torch
from support import MODEL
from transformers import AutoConfig, AutoModelForCausalLM, AutoTokenizer


def save_tiny(folder, kind="llama", tokenizer=None, seed=0, **settings):
    tokenizer = tokenizer or AutoTokenizer.from_pretrained(MODEL)
    sizes = {"hidden_size": 64, "intermediate_size": 64, "num_hidden_layers": 1, "num_attention_heads": 2}
    ids = {"vocab_size": len(tokenizer), "eos_token_id": tokenizer.eos_token_id, "pad_token_id": None}
    torch.manual_seed(seed)
    config = AutoConfig.for_model(kind, num_key_value_heads=2, **sizes | ids | settings)
    AutoModelForCausalLM.from_config(config).save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder
