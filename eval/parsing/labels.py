"""Find which of a prompt's labels plain text gives.

It is the last one marked as the answer, or else the only one that stands as a clause of its own.
"""

import re
from functools import cache

_NOUN = r"(?:answer|choice|verdict|decision|response|conclusion|label|(?:correct|right|best) option)"
_KIND = r"(?:(?:option|choice|story|letter) )?"
_MARKED = re.compile(
    rf"\b{_NOUN}[\"']? ?(?::|=|\bis\b:?|\bwould be\b)[\s\"'(\[]*{_KIND}[(\[]?$", re.IGNORECASE
)
_STARTS_CLAUSE = re.compile(
    rf"(?:^|[\n.,;:!?—-]|\b(?:so|thus|therefore|hence|say|choose|pick|select))[\s\"'(\[]*{_KIND}[(\[]?$",
    re.IGNORECASE,
)
_ENDS_CLAUSE = re.compile(r"[\"')\]} \t]*(?:[.,;:!(\n—]|- |$|(?:because|since)\b)|[)\]]", re.IGNORECASE)
_ASKS = re.compile(r"[\"')\] ]*\?")


@cache
def _patterns(labels: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One label, and a list of several."""
    either = "|".join(re.escape(label) for label in sorted(labels, key=len, reverse=True))
    one = rf"(?<![\w-])(?<!\w['.])(?:{either})(?!\w|['.-]\w)"
    joint = r"[\"')\]]?(?: ?/ ?|,? (?:or|and|nor) |, )[\"'(\[]?"
    several = rf"{one}(?:{joint}{_KIND}{one}(?! (?!or |and )[a-z]))+|{one}[\"')\]]? or [\"'(\[]?{_KIND}{one}"
    return re.compile(one, re.IGNORECASE), re.compile(several, re.IGNORECASE)


def read_label(text: str, labels: tuple[str, ...], cut: bool = False) -> str | None:
    """`cut` says that the reply ran out of tokens, so only a marked or an opening label counts."""
    one, several = _patterns(labels)
    by_case = {label.lower(): label for label in labels}
    lists = [match.span() for match in several.finditer(text)]
    marked: list[str | None] = []
    standing: list[str] = []
    for match in one.finditer(text):
        label = by_case.get(match[0].lower(), match[0])
        before, after = text[max(match.start() - 80, 0) : match.start()], text[match.end() : match.end() + 40]
        listed = any(start <= match.start() < end for start, end in lists)
        # YES in capitals is a label wherever it stands. "A", "I", "No" and "One" are also plain words.
        shouted = len(label) > 1 and match[0] == label == label.upper()
        ends = bool(_ENDS_CLAUSE.match(after)) and not (cut and not after and not shouted)
        if _MARKED.search(before):
            is_letter = len(label) == 1 and match[0] not in "AI" and match[0] == label and bool(after)
            sure = (ends or shouted or is_letter) and not listed and not _ASKS.match(after)
            marked.append(label if sure else None)
        elif not listed and not _ASKS.match(after) and (ends or shouted) and _STARTS_CLAUSE.search(before):
            opens = not any(map(str.isalnum, text[: match.start()]))
            if opens or not cut or standing:
                standing.append(label)
    if marked:
        return marked[-1]
    return standing[0] if len(set(standing)) == 1 else None
