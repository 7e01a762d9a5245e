"""`--config`: a TOML, JSON or YAML file with a section per suite, and one for the events."""

import dataclasses
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from timeprobe.core import jsonl
from timeprobe.core.errors import TimeprobeError, one_line, unknown
from timeprobe.core.files import PathLike

from .text import decode


def size(default: int, low: int, high: int) -> int:
    """A whole-number field of a `Config`, with its allowed range."""
    return dataclasses.field(default=default, metadata={"range": (low, high)})


def configure(
    config: Mapping[str, Any] | PathLike | None, sections: Mapping[str, Callable[..., Any]]
) -> dict[str, Any]:
    """One `Config` per section, with the user's values over its defaults."""
    if config is None or isinstance(config, Mapping):
        where, given = "config", config or {}
    else:
        where, given = str(config), _read(Path(config))
    for name in given:
        if name not in sections:
            raise unknown("section", str(name), sections, where)
    return {name: _section(make, given.get(name), name, where) for name, make in sections.items()}


def _read(path: Path) -> Mapping[str, Any]:
    if not path.is_file():
        raise TimeprobeError(f"{path}: no such configuration file.")
    text, suffix = decode(path.read_bytes(), path), path.suffix.lower()
    try:
        if suffix == ".json":
            value = jsonl.parse(text, path)
        elif suffix in (".yaml", ".yml"):
            value = yaml.safe_load(text) or {}
        else:
            value = tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise TimeprobeError(f"{path}: not valid TOML: {one_line(error)}.") from None
    except yaml.YAMLError as error:
        raise TimeprobeError(f"{path}: not valid YAML: {one_line(error)}.") from None
    if not isinstance(value, dict):
        raise TimeprobeError(f"{path} must map section names to settings.")
    return value


def _section(make: Callable[..., Any], given: object, name: str, where: str) -> Any:
    fields = {field.name: field for field in dataclasses.fields(make())}
    if given is None:
        given = {}
    if not isinstance(given, Mapping):
        raise TimeprobeError(f"{where}: {name} must be a section, with some of: {', '.join(fields)}.")
    for key, value in given.items():
        if key not in fields:
            raise unknown(f"{name} setting", str(key), fields, where)
        low, high = fields[key].metadata["range"]
        if type(value) is not int or not low <= value <= high:
            raise TimeprobeError(
                f"{where}: {name}.{key} must be a whole number from {low:,} to {high:,}, not {value!r}."
            )
    return make(**given)
