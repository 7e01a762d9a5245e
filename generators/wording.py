"""What every story template can use: a character, and alternative wordings `[like|such as]` this."""

import re
from typing import NamedTuple

from timeprobe.core.errors import unknown
from timeprobe.core.seeds import hash64

from .fillers import read_records
from .library import Library

PRONOUNS = {
    "he": {"he": "he", "him": "him", "his": "his", "himself": "himself"},
    "she": {"he": "she", "him": "her", "his": "her", "himself": "herself"},
}
# The character stays a placeholder until last, so that a change of name makes no new pair.
CHARACTER = {word: f"⟨{word}⟩" for word in ("name", *PRONOUNS["he"])}
WORDINGS = re.compile(r"\[([^][|]*(?:\|[^][|]*)+)\]")
_SENTENCE_START = re.compile(r'(?:^|(?<![ap]\.m)[.!?] |\." )[a-z]')


class Character(NamedTuple):
    name: str
    pronoun: str

    def cast(self, text: str) -> str:
        words = {"name": self.name, **PRONOUNS[self.pronoun]}
        return re.sub("⟨(\\w+)⟩", lambda match: words.get(match[1], match[0]), text)

    def tell(self, story: str) -> str:
        return _SENTENCE_START.sub(lambda match: match[0].upper(), self.cast(story))


def characters(fillers: Library) -> list[Character]:
    records = read_records(fillers, "names.txt", ("name", "pronoun"))
    for line, record in records:
        if record["pronoun"] not in PRONOUNS:
            raise unknown("pronoun", record["pronoun"], PRONOUNS, f"{fillers.path('names.txt')}, line {line}")
    return [Character(**record) for _, record in records]


def worded(text: str, key: object = None) -> str:
    """One wording, or with no key the first. Brackets that are equal but for numbers choose alike."""

    def choose(match: re.Match[str]) -> str:
        options = match[1].split("|")
        return options[0 if key is None else hash64(key, re.sub(r"\d+", "", match[1])) % len(options)]

    return " ".join(WORDINGS.sub(choose, text).split())
