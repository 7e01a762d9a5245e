"""Checks of `sequential`."""

from .frames import checks

__all__ = ["checks"]
