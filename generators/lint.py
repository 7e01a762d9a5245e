"""Faults of grammar and markup in generated text that a program can see."""

import re
from collections.abc import Iterator
from typing import NamedTuple

_RULES = [
    (re.compile(pattern), cause)
    for pattern, cause in (
        (r"[][{}|<>_*⟨⟩]|\bNone\b", "leftover markup"),
        (r"(?i)\b(?!had had|that that)([a-z]+) \1\b(?!-)", "a doubled word"),
        (r"(?i)\b(?:a|an|the|his) (?:a|an|the|his|her)\b(?!-)", "two determiners"),
        (
            r"\b[Aa] (?!one\b|one-|once|eu|ewe|u[bfkrst][aeiou]|uni(?![mn]))(?:[aeiou]|hour|honest|heir)\w*",
            'needs "an"',
        ),
        (
            r"\b[Aa]n (?!hour|hono|honest|heir|herb|x-)(?:[b-df-hj-np-tv-z]|one\b|eu|us[eu]|uni(?![mn]))\w*",
            'needs "a"',
        ),
        (r" [,.;:!?]|[,;:][,.;:!?]|\.\.|[,;][A-Za-z]|[a-z]\.[A-Z]", "stray punctuation"),
        (r"^[a-z]|(?<![ap]\.m)[.!?] [a-z]\w*", "a sentence in lower case"),
        (r"\w*[^.!?\"']$|^$", "no full stop at the end"),
        (r"(?i)\b(?:he|him|his|himself)\b.*\b(?:she|her|herself)\b", "both he and she"),
        (r"(?i)\b(?:she|her|herself)\b.*\b(?:he|him|his|himself)\b", "both he and she"),
    )
]


class Fault(NamedTuple):
    cause: str
    text: str

    def __str__(self) -> str:
        return f'{self.cause}: "{self.text}"'


def text_faults(text: str) -> Iterator[Fault]:
    return (Fault(cause, match[0]) for pattern, cause in _RULES if (match := pattern.search(text)))
