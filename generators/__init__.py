"""Make releases. Each suite is a module of its name here: see `context.Generator`."""

from .build import generate
from .events.wikidata.extraction import extract

__all__ = ["extract", "generate"]
