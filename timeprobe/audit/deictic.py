"""Checks of `deictic`."""

from .frames import checks

__all__ = ["checks"]
