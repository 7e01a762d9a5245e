"""Peak memory of `eval` as a run grows tenfold. The model is tiny, so that any growth would show."""

import sys
import tempfile
from functools import partial
from pathlib import Path

from measure import in_own_process, machine, verdicts

from timeprobe.eval import evaluate
from timeprobe.generators import generate

EVENTS = 50
NOWS = (50, 500)


def save_tiny_model(folder: Path) -> None:
    from transformers import AutoModelForCausalLM, AutoTokenizer, LlamaConfig

    tokenizer = AutoTokenizer.from_pretrained("HuggingFaceTB/SmolLM2-135M-Instruct")
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2}
    AutoModelForCausalLM.from_config(LlamaConfig(vocab_size=len(tokenizer), **sizes)).save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def main() -> int:
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        model, peaks = Path(scratch, "model"), []
        in_own_process(save_tiny_model, model)
        for nows in NOWS:
            config = {"events": {"count": EVENTS, "pairs_per_relation": 1}, "deictic": {"nows": nows}}
            release = generate(Path(scratch, f"release-{nows}"), suites="deictic", config=config)
            run = partial(evaluate, out=Path(scratch, f"run-{nows}"), split="full", max_new_tokens=2)
            peaks.append(in_own_process(run, model, release.path).megabytes)
            print(f"{EVENTS * nows:,} prompts: {peaks[-1]:.0f} MB")
    growth = peaks[1] / peaks[0]
    return verdicts({f"ten times the prompts take {growth:.2f}x the memory, for 1.1x": growth <= 1.1})


if __name__ == "__main__":
    sys.exit(main())
