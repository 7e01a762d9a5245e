"""Checks against the JSON Schemas in `schemas/`.

jsonschema-rs decides, at over a million rows a second. jsonschema words the failures.
"""

from collections.abc import Callable
from functools import cache
from typing import Any

import jsonschema_rs

from . import jsonl
from .errors import one_line
from .files import bundled

NOT_SUITES = ("event", "manifest", "reply", "run")


@cache
def suites() -> tuple[str, ...]:
    """The suites that have a row schema."""
    return tuple(sorted({path.stem for path in bundled("schemas").glob("*.json")} - set(NOT_SUITES)))


@cache
def schema(name: str, bare: bool = False) -> dict[str, Any]:
    """With `bare`, as it applies to a user's own rows: these need fewer fields, and may have others."""
    path = bundled("schemas") / f"{name}.json"
    found = dict(jsonl.parse(path.read_bytes(), path))
    if bare:
        needed = found.get("$defs", {}).get("bare", found)["required"]
        found |= {"required": [field for field in needed if field != "canary"], "additionalProperties": True}
    return found


@cache
def checker(name: str, bare: bool = False) -> Callable[[Any], bool]:
    return jsonschema_rs.Draft202012Validator(schema(name, bare), validate_formats=True).is_valid


def fault(name: str, value: object, bare: bool = False) -> str | None:
    """What keeps the value from fitting the schema, if anything."""
    if checker(name, bare)(value):
        return None
    from jsonschema import Draft202012Validator, exceptions

    validator = Draft202012Validator(schema(name, bare), format_checker=Draft202012Validator.FORMAT_CHECKER)
    error = exceptions.best_match(validator.iter_errors(value))
    if error is None:
        return f"it does not fit the {name} schema"
    field = ".".join(map(str, error.absolute_path))
    return one_line(f"{field}: {error.message}" if field else error.message)
