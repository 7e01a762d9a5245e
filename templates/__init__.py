"""Jinja templates. Those under `prompts/` are frozen into each release."""
