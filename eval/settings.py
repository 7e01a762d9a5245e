"""From what a user asked of `evaluate` to checked options, and whether a resumed run still has them."""

import json
import logging
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from timeprobe.core.errors import TimeprobeError, unknown

from .models import HOSTED_OPTIONS, MODES, Options
from .run import Run

log = logging.getLogger(__name__)

SAMPLING = ("temperature", "top_p", "seed", "draws")
# What a hosted run finds out from its server. The back end reads these back, so no command gives them.
_LEARNT = {"left_out": "the fields left out", "answered_by": "the answering model"}
# The deadline paper's settings. It gives no number of draws.
PRESETS: dict[str, dict[str, Any]] = {
    "paper": {"temperature": 0.7, "top_p": 0.9, "draws": 5, "quantize": "int8"}
}


def whole_number(option: str, value: object, least: int = 1) -> None:
    if value is not None and (type(value) is not int or value < least):
        raise TimeprobeError(f"{option} must be a whole number of {least} or more, not {value!r}.")


def checked(options: Options, preset: str | None, is_local: bool) -> Options:
    """With the preset filling what was left unset, and one spelling for each default."""
    if options.mode not in MODES:
        raise unknown("mode", options.mode, MODES)
    if preset is not None:
        if preset not in PRESETS:
            raise unknown("preset", preset, PRESETS)
        unset = {key: value for key, value in PRESETS[preset].items() if getattr(options, key) is None}
        if not is_local and unset.pop("quantize", None):
            log.warning("The preset's quantisation is left out, since this model is not loaded here.")
        options = replace(options, **unset)
    if options.mode != "generate" and any(getattr(options, key) is not None for key in SAMPLING):
        raise TimeprobeError("Choice mode samples nothing. Use --mode generate with the sampling options.")
    for key in HOSTED_OPTIONS if is_local else ():
        if getattr(options, key) is not None:
            raise TimeprobeError(f"--{key.replace('_', '-')} applies to a hosted model, such as openai:NAME.")
    timeout = options.timeout
    if timeout is not None and not (isinstance(timeout, int | float) and 0 < timeout <= 86_400):
        raise TimeprobeError(f"--timeout must be above 0 and at most 86400 seconds, not {timeout!r}.")
    whole_number("--concurrency", options.concurrency)
    if (options.concurrency or 0) > 1000:
        raise TimeprobeError("--concurrency can be at most 1000, the connections that an SDK keeps.")
    whole_number("--draws", options.draws)
    whole_number("--seed", options.seed, least=0)
    temperature, top_p = options.temperature, options.top_p
    if temperature is not None and not (isinstance(temperature, int | float) and 0 <= temperature < math.inf):
        raise TimeprobeError(f"--temperature must be a number of 0 or more, not {temperature!r}.")
    if top_p is not None and not (isinstance(top_p, int | float) and 0 < top_p <= 1):
        raise TimeprobeError(f"--top-p must be above 0 and at most 1, not {top_p!r}.")
    if not temperature and (top_p is not None or options.seed is not None):
        raise TimeprobeError("--top-p and --seed apply to sampling. Pass --temperature above 0 too.")
    return replace(
        options,
        temperature=temperature or None,
        seed=(options.seed or 0) if temperature else None,
        draws=None if options.draws == 1 else options.draws,
        quantize=None if options.quantize == "none" else options.quantize,
    )


def sampling_settings(options: Options) -> dict[str, object]:
    return {key: getattr(options, key) for key in SAMPLING if getattr(options, key) is not None}


def named_settings(info: Mapping[str, Any]) -> dict[str, object]:
    """All that a resumed run must keep, under the names that a user knows."""
    options = ("max_new_tokens", "checker", *Options.__annotations__)
    return {
        "the model": info["model"],
        "--name": info["name"],
        "the model's revision": info["revision"],
        "the release with hash": info["release"]["hash"][:16],
        "--split": info["selection"]["split"],
        "--suite": info["selection"]["suites"],
        "--limit": info["selection"]["limit"],
    } | {
        f"--{key.replace('_', '-')}"
        if key in options
        else _LEARNT.get(key, f"the {key.replace('_', ' ')}"): (
            json.dumps(value, sort_keys=True) if key == "extra_body" else value
        )
        for key, value in info["settings"].items()
    }


def shown(value: object) -> str:
    if isinstance(value, dict):
        value = list(dict.fromkeys(value.values()))
    return (
        " and ".join(map(str, value)) if isinstance(value, list) else "unset" if value is None else str(value)
    )


def check_unchanged(run: Run, info: Mapping[str, Any], *, unloaded: bool = False) -> None:
    """With `unloaded`, `info` lacks what only a loaded model can tell."""
    old, new = named_settings(run.info), named_settings(info)
    for key in old | new:
        is_unknown = key in _LEARNT.values() or (
            unloaded
            and new.get(key) is None
            and key not in ("--limit", "--draws", "--temperature", "--checker")
        )
        if old.get(key) != new.get(key) and not is_unknown:
            raise TimeprobeError(
                f"{run.path} was started with {key} {shown(old.get(key))}, not {shown(new.get(key))}. "
                "Use another --out."
            )
    for library, version in info["versions"].items():
        if (before := run.info["versions"].get(library)) != version:
            log.warning(f"{run.path} was started with {library} {before}, and goes on with {version}.")
