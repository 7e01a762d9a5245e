"""`deictic` in choice mode against lm-evaluation-harness: same model, prompts, dtype and threads.

Start-up is left out, lm-eval gets its best batch size, and the two must agree.
"""

import sys
import tempfile
import time
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM
from measure import machine, verdicts
from scipy.special import log_softmax

from timeprobe.eval.models import Options, Request, open_model
from timeprobe.eval.prompt import RATING_GRID, Prompt
from timeprobe.eval.selection import Selection
from timeprobe.generators import generate

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
PROMPTS = 90
BATCH_SIZES = (1, 4, 8, 16, 32)


def ours(prompts: list[Prompt], warm_up: Prompt) -> tuple[float, Any]:
    model = open_model(MODEL, Options("choice", device="cpu", dtype="float32"))
    list(model.replies(iter([Request(warm_up, 0)])))
    start = time.perf_counter()
    batches = list(model.replies(Request(prompt, 0) for prompt in prompts))
    seconds = time.perf_counter() - start
    logprobs = {reply["id"]: list(reply["logprobs"].values()) for batch in batches for reply in batch}
    return seconds, np.array([logprobs[prompt.id] for prompt in prompts])


def theirs(harness: Any, prompts: list[Prompt], batch_size: int) -> tuple[float, Any]:
    harness.batch_size_per_gpu = batch_size
    start = time.perf_counter()
    contexts = [harness.apply_chat_template(prompt.messages) for prompt in prompts]
    pairs = [(context, label) for context in contexts for label in RATING_GRID]
    requests = [Instance("loglikelihood", {}, pair, index) for index, pair in enumerate(pairs)]
    results = harness.loglikelihood(requests, disable_tqdm=True)
    return time.perf_counter() - start, np.array([result[0] for result in results]).reshape(len(prompts), -1)


def main() -> int:
    print(machine())
    with tempfile.TemporaryDirectory() as scratch:
        release = generate(
            Path(scratch, "release"), suites=["deictic", "sequential"], config={"deictic": {"nows": 2}}
        )
        whole = Selection(release, "deictic", "core", None).prompts("deictic")
        work = {
            "core, in order": list(islice(whole, 2400, 2400 + PROMPTS)),
            f"--limit {PROMPTS}": list(Selection(release, "deictic", "core", PROMPTS).prompts("deictic")),
        }
        # It shares only the opening of the chat with the prompts that are timed.
        warm_up = next(Selection(release, "sequential", "core", 1).prompts("sequential"))

    harness = HFLM(MODEL, device="cpu", dtype="float32")
    theirs(harness, [warm_up], 1)
    trials = {size: theirs(harness, work["core, in order"][:8], size)[0] for size in BATCH_SIZES}
    best = min(trials, key=trials.__getitem__)
    print("lm-eval on 8 prompts, by batch size:", ", ".join(f"{n}: {s:.1f} s" for n, s in trials.items()))

    ratios, gaps = {}, []
    for name, prompts in work.items():
        (our_time, our_scores), (their_time, their_scores) = (
            ours(prompts, warm_up),
            theirs(harness, prompts, best),
        )
        ratios[name] = their_time / our_time
        # lm-eval also scores the prompt's last line break with every label. Normalising cancels it.
        gaps.append(np.abs(log_softmax(our_scores, axis=1) - log_softmax(their_scores, axis=1)).max())
        print(
            f"{name}: {len(prompts) / our_time:.2f} prompts a second against "
            f"{len(prompts) / their_time:.2f}, {ratios[name]:.1f}x",
            flush=True,
        )
    return verdicts(
        {
            f"10x lm-eval on core: {ratios['core, in order']:.1f}x": ratios["core, in order"] >= 10,
            f"log-probabilities agree within 1e-4: {max(gaps):.1e}": max(gaps) < 1e-4,
        }
    )


if __name__ == "__main__":
    sys.exit(main())
