"""Make releases. Each suite is a module of its name here: see `context.Generator`."""

from .build import generate

__all__ = ["generate"]
