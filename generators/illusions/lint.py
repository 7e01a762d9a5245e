"""Faults in a pair of stories that a program can see."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from ..fillers import read_list
from ..library import Library

_COUNT = (
    r"\d+|an?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
    r"|\w+teen|(?:twen|thir|for|fif|nine)ty"
)
_DURATION = re.compile(rf"(?i)\b(?:{_COUNT})[ -](?:minutes?|hours?|seconds)\b")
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


class Lint:
    def __init__(self, fillers: Library) -> None:
        phrases = "|".join(map(re.escape, read_list(fillers, "illusions/time_feelings.txt")))
        self._rules = [*_RULES, (re.compile(rf"(?i)\b(?:{phrases})\b"), "says how time felt")]

    def faults(self, control: str, experimental: str) -> Iterator[Fault]:
        for story in (control, experimental):
            for pattern, cause in self._rules:
                if match := pattern.search(story):
                    yield Fault(cause, match[0])
        if control == experimental:
            yield Fault("the two stories are the same", control[:40])
        stated = [{text.lower() for text in _DURATION.findall(story)} for story in (control, experimental)]
        for text in sorted(stated[0] ^ stated[1]):
            yield Fault("only one story states this length of time", text)
