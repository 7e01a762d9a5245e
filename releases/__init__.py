"""Frozen releases, a folder per version."""
