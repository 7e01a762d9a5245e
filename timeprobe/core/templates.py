"""Jinja in its sandbox, since a release may come from a stranger."""

import json
import traceback
from collections.abc import Callable, Mapping

import jinja2
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .errors import TimeprobeError, one_line


def _never_none(value: object) -> object:
    if value is None:
        raise ValueError("a value is null, and would be shown as None")
    return value


def _quoted(text: str) -> str:
    """A JSON string. Jinja's own `tojson` would hide apostrophes and accents behind escapes."""
    return json.dumps(text, ensure_ascii=False)


class Templates:
    """Named template texts. Any fault in one is an error that gives its file and line."""

    def __init__(
        self, sources: Mapping[str, str], origin: object, filters: Mapping[str, Callable[..., str]] = {}
    ) -> None:
        self._origin = origin
        self._sources = dict(sources)
        self._environment = ImmutableSandboxedEnvironment(
            loader=jinja2.FunctionLoader(self._load),
            undefined=jinja2.StrictUndefined,
            finalize=_never_none,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        self._environment.globals.clear()  # lipsum() is random, and copying globals slows every render.
        self._environment.filters.pop("random")
        self._environment.filters.update(filters, quoted=_quoted)

    def _load(self, name: str) -> tuple[str, str, None] | None:
        return (self._sources[name], name, None) if name in self._sources else None

    def render(self, name: str, fields: Mapping[str, object]) -> str:
        try:
            return self._environment.get_template(name).render(fields).strip()
        except jinja2.TemplateNotFound as error:
            raise TimeprobeError(f"{self._origin}: the template {error.name} is missing.") from None
        except Exception as error:  # A template can raise whatever its expressions do.
            places = [
                f"{frame.filename}, line {frame.lineno}"
                for frame in traceback.extract_tb(error.__traceback__)
                if frame.filename in self._sources
            ]
            cause = one_line(error.message if isinstance(error, jinja2.TemplateError) else error)
            where = places[-1] if places else name
            raise TimeprobeError(f"{self._origin}: {where}: {cause.rstrip('.')}.") from None
