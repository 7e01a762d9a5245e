"""Load a causal language model from the Hub or a folder, or say in one line why not."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from huggingface_hub import errors as hub_errors

from timeprobe.core.errors import TimeprobeError, one_line, unknown
from timeprobe.core.files import sha256

from . import Options

DTYPES = ("float32", "bfloat16", "float16")
_CAUSAL = ("ForCausalLM", "LMHeadModel", "ForConditionalGeneration")


class Checkpoint(NamedTuple):
    model: Any
    tokenizer: Any
    revision: str | None


def load_checkpoint(name: str, options: Options) -> Checkpoint:
    folder = Path(name)
    if folder.exists():
        if options.revision is not None:
            raise TimeprobeError("--revision does not apply to a model in a folder.")
        if not (folder / "config.json").is_file():
            raise TimeprobeError(f"{name} is not a model's folder: it has no config.json.")
    if options.dtype not in (None, *DTYPES):
        raise unknown("dtype", str(options.dtype), DTYPES)
    device = _device(options.device)
    # On a CPU, half precision is often slower, and batching moves its log-probabilities by 0.2.
    dtype = options.dtype or ("float32" if device.type == "cpu" else "auto")
    where = {"revision": options.revision, "trust_remote_code": False}

    with _loading(name):
        config = transformers.AutoConfig.from_pretrained(name, **where)
        kinds = config.architectures or _CAUSAL
        if config.is_encoder_decoder or not any(kind.endswith(_CAUSAL) for kind in kinds):
            raise TimeprobeError(f"{name} is a {kinds[0]}, not a causal language model.")
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, **where)
        if not tokenizer.encode("time", add_special_tokens=False):
            raise TimeprobeError(f"{name} has no tokenizer. Save one beside the model.")
        model, report = transformers.AutoModelForCausalLM.from_pretrained(
            name, dtype=dtype, output_loading_info=True, **where
        )
    if missing := sorted(report["missing_keys"]):
        raise TimeprobeError(f"{name} lacks weights, such as {missing[0]}, which would be filled at random.")
    revision = _folder_hash(folder) if folder.exists() else _commit(name, options.revision)
    return Checkpoint(model.to(device).eval(), tokenizer, revision)


def _device(name: str | None) -> torch.device:
    try:
        return torch.empty(0, device=name or ("cuda" if torch.cuda.is_available() else "cpu")).device
    except (AssertionError, RuntimeError) as error:
        raise TimeprobeError(f"--device {name} cannot be used: {one_line(error, 120)}") from None


@contextmanager
def _loading(name: str) -> Iterator[None]:
    """Quiet, since what transformers would warn of is checked here."""
    logging = transformers.logging
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        yield
    except TimeprobeError:
        raise
    except Exception as error:  # The Hub client and each file format raise their own.
        if Path(name).exists() or not isinstance(error, OSError | hub_errors.HFValidationError):
            raise TimeprobeError(f"{name} cannot be loaded: {one_line(error)}") from error
        cause = one_line(str(error).partition("\n")[0].partition(". ")[0], 160).rstrip(".")
        raise TimeprobeError(
            f'The model "{name}" is not a folder, and cannot be had from Hugging Face ({cause}). '
            "Check the name, the connection and, for a gated model, HF_TOKEN."
        ) from error
    finally:
        logging.set_verbosity(verbosity)


def _commit(name: str, revision: str | None) -> str:
    """The Hub's cache keeps each commit's files in a folder of that name."""
    config = transformers.utils.cached_file(name, "config.json", revision=revision, local_files_only=True)
    return Path(config).parent.name


def _folder_hash(folder: Path) -> str:
    """Stands for the revision, so that a run is not resumed on a checkpoint that was since overwritten."""
    patterns = ("*.safetensors", "pytorch_model*.bin", "*config.json", "tokenizer*", "chat_template*")
    files = sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})
    return "sha256:" + hashlib.sha256("".join(map(sha256, files)).encode()).hexdigest()[:16]
