"""Find the rating, from -1 to 1, in plain text.

Dates, quantities and mentions of the scale are set aside. Of the numbers left, the rating is the last
one marked as the answer, or else one that opens the reply, or else the only one offered as a rating.
"""

import re
from typing import NamedTuple

from .doubts import SUPPOSED, retracts

_BARE = re.compile(r"[-+]?[01](?:\.\d{1,9})?")
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d{1,3})?"
_NUMBERS = re.compile(rf"(?<![\w.]){_NUMBER}")
_ONE = r"1(?:[.,]0+)?(?![.,]?\d)"
_GLOSS = r"(?: ?\([^()\n]{0,80}\))?"

# Other spellings of a number.
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SPELT = re.compile(
    rf"(^|: ?| is )(minus |negative )?(zero|one|(?=point ))((?: ?point(?: (?:{'|'.join(_DIGITS)}))+)?)"
    r"(?=[.!]?[ \t]*(?:\n|$))"
)
_FRACTION = re.compile(r"(-?)\\[dt]?frac\{(-?\d{1,4})\}\{([1-9]\d{0,3})\}")
_SIGN_WORD = re.compile(r"\b(?:minus|negative) (?=\.?\d)")
_OUT_OF_ONE = re.compile(rf"(?<=\d) ?(?:/|out of) ?{_ONE}")

# Numbers that are not the rating.
_UNITS = r"(?:second|minute|hour|day|week|month|year|yr|decade)s?|century|centuries|millenni(?:um|a)"
_ASIDES = re.compile(
    r"\d{1,4}([-/])\d\d?\1\d{1,4}|\d\d?\.\d\d?\.\d{4}|\d\d?:\d\d"  # dates and times
    rf"|(?:between |from )?-{_ONE}{_GLOSS} ?(?:to|and|through|\.\.\.?|-) ?\+?{_ONE}{_GLOSS}"  # the scale
    rf"|[\[(]-{_ONE}[,;] ?\+?{_ONE}[\])]"
    rf"|(?<![\d.,]){_NUMBER}(?: ?(?:-|to) ?{_NUMBER})?[ -](?:{_UNITS})\b"
    r"|\b(?:where|with) [-+]?[01](?:\.0+)? ?(?:is|=|as|for|being|mean|indicat|represent|denot|signif)"
    r"[^\n]{0,200}?(?=, (?:i|the|my|it|this)\b|[.)](?!\d)|$)"  # "where 1 means ..., and -1 ..."
    r"|\b(?:event|step|option|date) \d\b(?![.,]\d)"
    r"|^[ \t]*\d[.)](?= +[a-z\"])",  # a numbered list
    re.MULTILINE,
)
_OTHER_SCALE = re.compile(
    rf"\b(?:scale|range) (?:of|from|between) {_NUMBER}{_GLOSS} ?(?:to|and|-)|\d ?(?:to|-) ?[\d.]+ scale"
)

# What stands before and after a number.
_HEDGE = r"(?:(?:about|approximately|approx\.|around|roughly|probably|likely|therefore|thus|exactly|a|~) ?)*"
_NOUN = r"(?:answer|rating|score|similarity|result|output|verdict)"
_MARKED = re.compile(
    rf"(?:\b{_NOUN}[\"']?{_GLOSS} ?(?:[:=](?:[^\na-z]*=)?|\bis\b:?)"
    r"|\b(?:answer|rating|score)\b[^.\n\d]{0,80} (?:is|would be):?)"
    rf"[\s\"'(\[]*{_HEDGE}$"
)
_OFFERED = re.compile(
    r"(?:\b(?:say|choose|pick|go with|so|(?:give|rate|put|assign)(?: it| this| them)?(?: as| at)?"
    rf"|{_NOUN} of)[ ,]+|[:,.!?—]\s*|\n\s*|^)[^\w\n-]*{_HEDGE}$"
)
_ABOUT_RATING = re.compile(r"\b(?:(?:dis)?similar|rat(?:e|ing)|scor(?:e|ing)|answer|scale)[^.\n]*$")
_DENIED = re.compile(r"(?:\bnot|\bnever|n't)(?: be| say)? (?:a )?$|(?:example|such as|e\.g\.),? $")
_DOUBT_BEFORE = re.compile(
    r"(?:\b(?:than|above|below|under|over|least|most|near|nearly|almost|to|towards?|between|or|from|by|plus)"
    r"|[-±<>≤≥/×^]|\\[a-z]+\{?)[ \t]*(?:about |around |a )?$"
)
_DOUBT_AFTER = re.compile(
    r"[a-z]|[ \t]*(?:[%?/\u2044×^±]|percent|out of|(?:or|and) (?:more|less|higher|lower|above|below)"
    r"|,? ?(?:to|or|and|[-+~—,;]|\.\.\.?|x|times) ?(?:maybe |perhaps |possibly |even )?[-+(]*\.?\d"
    r"|(?:means|indicates|represents|would|if|being)\b)"
)
_ENDS_CLAUSE = re.compile(r"[\"')\]} \t]*(?:[.,;:!(\n—-]|$|(?:because|since|as|on|for)\b)")
_SENTENCE_END = re.compile(r'[.!?](?!\d)|\n|, ?"')  # Or the end of a JSON field.


class _Number(NamedTuple):
    value: float | None  # None where it is part of a range, a bound, a sum or a question.
    start: int
    marked: bool  # "Score: 0.5"
    leads: bool  # First on its line.
    offered: bool  # "I would say 0.5"


def read_rating(text: str, cut: bool = False) -> float | None:
    """`cut` says that the reply ran out of tokens: a last number may be half written, and more may follow."""
    if not cut and _BARE.fullmatch(text):
        return _in_scale(float(text))
    text = _OUT_OF_ONE.sub("", _ASIDES.sub("§", _as_digits(text.lower())))
    if _OTHER_SCALE.search(text):
        return None
    numbers = [number for match in _NUMBERS.finditer(text) if (number := _candidate(match, text, cut))]
    marked = [number for number in numbers if number.marked]
    if marked or (numbers and not any(map(str.isalnum, text[: numbers[0].start]))):
        chosen = (marked or numbers[:1])[-1]
        rivals = [n for n in numbers if n.start > chosen.start and n.value != chosen.value]
        contested = any(n.leads or not _SENTENCE_END.search(text, chosen.start, n.start) for n in rivals)
        return None if contested or retracts(text[chosen.start :], cut) else _in_scale(chosen.value)
    if cut or len({number.value for number in numbers}) != 1 or not any(n.offered for n in numbers):
        return None
    return None if retracts(text[numbers[-1].start :], cut) else _in_scale(numbers[0].value)


def _in_scale(value: float | None) -> float | None:
    return value + 0.0 if value is not None and -1 <= value <= 1 else None  # + 0.0 turns -0.0 into 0.0.


def _as_digits(text: str) -> str:
    def spelt(match: re.Match[str]) -> str:
        decimals = "".join(str(_DIGITS.index(word)) for word in match[4].split()[1:])
        return f"{match[1]}{'-' if match[2] else ''}{int(match[3] == 'one')}.{decimals or 0}"

    text = _FRACTION.sub(lambda m: f"{(-1 if m[1] else 1) * int(m[2]) / int(m[3]):.6f}", text)
    return _SIGN_WORD.sub("-", _SPELT.sub(spelt, text))


def _candidate(match: re.Match[str], text: str, cut: bool) -> _Number | None:
    """The number, if it could be meant as the rating."""
    digits, start = match[0], match.start()
    before, after = text[max(start - 120, 0) : start], text[match.end() : match.end() + 40]
    if _DENIED.search(before):
        return None
    # A comma is a decimal point in 0,5, but groups thousands in 1,000.
    readable = digits.count(",") + digits.count(".") <= 1 and not re.search(r"[1-9]\d*,\d{3}", digits)
    value = float(digits.replace(",", ".")) if readable else float("inf")
    doubtful = _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after) or (cut and after in ("", ".", ","))
    # In prose, a whole number is mostly a count or a year. It must stand where an answer would.
    stands = not digits.isdigit() or bool(_ENDS_CLAUSE.match(after))
    marked = bool((stands or doubtful) and _MARKED.search(before) and not SUPPOSED.search(before))
    offered = stands and bool(_OFFERED.search(before))
    if not marked and (abs(value) > 10 or (digits.isdigit() and not offered)):
        return None
    leads = not any(map(str.isalnum, before.rpartition("\n")[2]))
    offered = offered or bool(_ABOUT_RATING.search(before))
    return _Number(None if doubtful else value, start, marked, leads, offered)
