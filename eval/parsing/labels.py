"""Find which of a prompt's labels plain text gives.

It is the last one marked as the answer, or else the only one that stands as a clause of its own, or
else a last line that holds nothing but a label.
"""

import re
from functools import cache

from timeprobe.core.intervals import RELATIONS

from .doubts import SUPPOSED, retracts

_NOUN = r"(?:answer|choice|verdict|decision|response|conclusion|label|(?:correct|right|best) (?:option|one))"
_KIND = r"(?:(?:option|choice|story|letter) )?"
_MARKED = re.compile(rf"(?i)\b{_NOUN}[\"']? ?(?::|=|\bis\b:?|\bwould be\b)[\s\"'(\[]*{_KIND}[(\[]?$")
_STARTS_CLAUSE = re.compile(rf"(?i)(?:^|[\n.,;:!?—-]|\b(?:so|thus|therefore|hence|say))\W*{_KIND}[(\[]?$")
_PICKED = re.compile(
    r"(?i)(?<!n't )(?<!not )\b(?:choose|pick|select|go(?:ing)? with|(?:relation|relationship|letter) is"
    rf"|(?:(?:which|that|this) is|matches|corresponds to)(?= option)) \W*{_KIND}[(\[]?$|\(option $"
)
_ENDS_CLAUSE = re.compile(r"(?i)[\"')\]} \t]*(?:[.,;:!(\n—]|- |$|(?:because|since)\b|[^\x00-\x7f])|[)\]]")
_CONDITIONAL = re.compile(r"(?i)[\"')\] ]*(?:\?|(?:only )?if\b|unless\b)")

# How models say the labels of `illusions` in other words.
_SYNONYMS = [
    (re.compile(pattern, re.IGNORECASE), label)
    for pattern, label in (
        (r"(?<=story )#?1\b|\b(?:the )?first story\b|^1(?=\W*$)", "One"),
        (r"(?<=story )#?2\b|\b(?:the )?second story\b|^2(?=\W*$)", "Two"),
        (
            r"\b(?:(?:they|both)(?: stories)? (?:felt|feel) )?(?:the same|equally long)(?=[.!]|\s*$)",
            "Neither",
        ),
        (r"^same(?=\W*$)|(?<=answer: )same\b|^neither (?:story |one )?felt longer\b", "Neither"),
        (r"\b(?:I )?(?:cannot|can't|can not) tell(?=[.!]|\s*$)", "Unknown"),
    )
]
# An option of `relations` given with its name, as "C) met by", "C met by" or "met by (C)".
_RELATION = "(?i:{})".format("|".join(RELATIONS).replace("_", " "))
_NAMED_OPTION = re.compile(
    rf"(?:(?:\(?\b([A-M])\)|(?:^|(?<=: ))([A-M])) {_RELATION}|\b{_RELATION} \(([A-M])\))"
    r"(?= *(?:[.,;\n]|$)| (?:or|and) \(?[A-M]\))"
)
_FELT_LONGER = re.compile(
    r"(?i)^(?:story )?(one|two) (?:(?:likely|probably) )?(?:felt|feels|seemed|would feel) longer\b"
    r"(?: than (?:story )?(?:one|two))?(?![^.\n]*\?)"
)


@cache
def _patterns(labels: tuple[str, ...]) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One label, and a list of several."""
    either = "|".join(re.escape(label) for label in sorted(labels, key=len, reverse=True))
    one = rf"(?<![\w-])(?<!\w['.])(?:{either})(?!\w|['.-]\w)"
    gloss = r"(?: \([^()\n]{0,80}\))?"
    joint = rf"[\"')\]]?{gloss}(?: ?/ ?|,? (?:or|and|nor) |, )[\"'(\[]?"
    several = (
        rf"{one}(?:{joint}{_KIND}{one}(?! (?!or |and )[a-z]))+|{one}[\"')\]]?{gloss} or [\"'(\[]?{_KIND}{one}"
    )
    return re.compile(one, re.IGNORECASE), re.compile(several, re.IGNORECASE)


def read_label(text: str, labels: tuple[str, ...], cut: bool = False) -> str | None:
    """`cut` says that the reply ran out of tokens, so only a marked or an opening label counts."""
    one, several = _patterns(labels)
    for pattern, label in _SYNONYMS:
        if label in labels:
            text = pattern.sub(label, text)
    text = _FELT_LONGER.sub(r"\1.", text)
    if "M" in labels:
        text = _NAMED_OPTION.sub(r"\1\2\3 (named)", text)
    by_case = {label.lower(): label for label in labels}
    lists = [match.span() for match in several.finditer(text)]
    marked: list[tuple[str | None, int]] = []
    standing: list[tuple[str | None, int]] = []
    for match in one.finditer(text):
        said, (start, end) = match[0], match.span()
        label = by_case.get(said.lower(), said)
        before, after = text[max(start - 80, 0) : start], text[end : end + 40]
        doubtful = _CONDITIONAL.match(after) or any(low <= start < high for low, high in lists)
        # YES in capitals is a label wherever it stands. "A", "I", "No" and "One" are also plain words.
        shouted = len(label) > 1 and said == label == label.upper()
        ends = shouted or (bool(_ENDS_CLAUSE.match(after)) and not (cut and not after))
        is_heading = before.lower().endswith("story ") and after.startswith(":")
        if SUPPOSED.search(before) or (is_heading and not _MARKED.search(before)):
            continue
        if _MARKED.search(before):
            is_letter = len(label) == 1 and said == label and said not in "AI" and bool(after)
            marked.append((label if (ends or is_letter) and not doubtful else None, end))
            continue
        stands = _STARTS_CLAUSE.search(before) or (said == label and _PICKED.search(before))
        counts = standing or not cut or not any(map(str.isalnum, text[:start]))
        if stands and counts and ends and not doubtful:
            standing.append((label, end))
    if standing and not cut and _closes_alone(text, standing[-1][1], labels):
        del standing[:-1]
    if not marked and (len({label for label, _ in standing}) != 1 or text.rstrip().endswith("?")):
        return None
    chosen, end = (marked or standing)[-1]
    return None if retracts(text[end:], cut) else chosen


def _closes_alone(text: str, end: int, labels: tuple[str, ...]) -> bool:
    """Whether the label that ends at `end` is the last line, and no other label has a line to itself."""
    *earlier, last = (line.strip(" .").lower() for line in text[:end].split("\n"))
    return not text[end:].strip(" .\n") and {*earlier, last} & {label.lower() for label in labels} == {last}
