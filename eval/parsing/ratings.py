"""Find the rating, from -1 to 1, in plain text.

Dates, quantities and mentions of the scale are set aside. Of the numbers left, the rating is the last
one marked as the answer, or else one that opens the reply, or else the only one there is.
"""

import re
from typing import NamedTuple

_BARE = re.compile(r"[-+]?[01](?:\.\d{1,9})?")
_NUMBER = r"[-+]?(?:\d+(?:[.,]\d+)*|\.\d+)(?:e[-+]?\d{1,3})?"
_ONE = r"1(?:[.,]0+)?(?![.,]?\d)"
_WHOLE = r"(?<![\w.,])[-+]?[01](?:[.,]0+)?(?![.,]?\d)"
_GLOSS = r"(?: ?\([^()\n]{0,80}\))?"
_TIMES = (
    "seconds?|minutes?|hours?|days?|weeks?|months?|years?|yrs?|decades?|century|centuries|millenni(?:um|a)"
)
_DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_DIGIT = "|".join(_DIGITS)

_SPELT = re.compile(
    rf"(^|: ?| is )(minus |negative )?(zero|one|(?=point))((?: ?point(?: (?:{_DIGIT}))+)?)(?=[.!]?[ \t]*(?:\n|$))"
)
_FRACTION = re.compile(r"(-?)\\[dt]?frac\{(-?\d{1,4})\}\{([1-9]\d{0,3})\}")
_SIGN_WORD = re.compile(r"\b(?:minus|negative) (?=\.?\d)")
_ASIDES = re.compile(
    "|".join(
        (
            r"\d{1,4}([-/])\d\d?\1\d{1,4}|\d\d?\.\d\d?\.\d{4}|\d\d?:\d\d",  # dates and times
            rf"(?:between |from )?-{_ONE}{_GLOSS} ?(?:to|and|through|\.\.\.?|-) ?\+?{_ONE}{_GLOSS}(?:[ -]scale)?",
            rf"[\[(]-{_ONE}[,;] ?\+?{_ONE}[\])]",
            rf"(?<![\d.,]){_NUMBER}(?: ?(?:-|to) ?{_NUMBER})?[ -](?:{_TIMES})\b",
            rf"(?:\bwhere|\bwith) {_WHOLE} ?(?:is|=|as|for|being|mean|indicat|represent|denot|signif)[^.\n]*?"
            rf"(?=, (?:i|the|my|it|this)\b|[.)\n](?!\d)|$)",  # "where 1 means ..., and -1 ..."
            r"\b(?:event|step|option|date) \d\b(?![.,]\d)",
            r"^[ \t]*\d[.)](?= +[a-z\"])",  # a numbered list
        )
    ),
    re.MULTILINE,
)
_OUT_OF_ONE = re.compile(rf"(?<=\d) ?(?:/|out of) ?{_ONE}")
_OTHER_SCALE = re.compile(
    rf"\b(?:scale|range) (?:of|from|between) {_NUMBER}{_GLOSS} ?(?:to|and|-)|\d ?(?:to|-) ?[\d.]+ scale"
)
_NUMBERS = re.compile(rf"(?<![\w.]){_NUMBER}(?![\d])")

_HEDGE = r"(?:(?:about|approximately|approx\.|around|roughly|probably|likely|therefore|thus|exactly|a|~) ?)*"
_NOUN = r"(?:answer|rating|score|similarity|result|output|verdict)"
_MARKED = re.compile(
    rf"(?:\b{_NOUN}[\"']?{_GLOSS} ?(?::|=|\bis\b:?)|\b(?:answer|rating|score)\b[^.\n\d]{{0,80}} (?:is|would be):?)"
    rf"[\s\"'(\[]*{_HEDGE}$"
)
_OFFERED = re.compile(
    rf"(?:\b(?:say|give it|give this|choose|pick|go with|is|be|so|as|at|{_NOUN} of|rate it|rate this|rate them)"
    rf"[ ,]+|[:=,.!?]\s+|\n\s*|^)[\"'(\[]*{_HEDGE}$"
)
_DOUBT_BEFORE = re.compile(
    r"(?:\b(?:not|never|than|above|below|under|over|least|most|near|nearly|almost|to|toward|towards|between|or"
    r"|from|by|plus)|n't(?: be| say)?|\bnot (?:be|say)|[-—±<>≤≥/×^{]|\\[a-z]+)[ \t]*(?:about |around |a )?$"
)
_DOUBT_AFTER = re.compile(
    r"[a-z](?![a-z]*\s*$^)|[ \t]*(?:[%?/\u2044×^]|percent|out of|(?:or|and) (?:more|less|higher|lower|above|below)"
    r"|,? ?(?:to|or|and|[-+~—,;]|\.\.\.?|x|times) ?(?:maybe |perhaps |possibly |even )?[-+]?\.?\d)"
    r"|[ \t]+(?:means|indicates|represents|would|if|being)\b"
)
_RETRACTION = re.compile(r"\b(?:actually|wait|correction|instead|rather|second thought|i mean|no,)")
_ENDS_CLAUSE = re.compile(r"[\"')\]} \t]*(?:[.,;:!(\n—-]|$|because|since|as\b|on\b|for\b)")


class _Number(NamedTuple):
    value: float | None  # None where it is part of a range, a bound, a sum or a question.
    marked: bool
    opens: bool
    plausible: bool  # Whether it could be a rating even without a mark.


def read_rating(text: str, cut: bool = False) -> float | None:
    """`cut` says that the reply ran out of tokens: its last number may be half written, and more may follow."""
    if not cut and _BARE.fullmatch(text):
        return _in_scale(float(text))
    text = _as_digits(text.lower())
    text = _OUT_OF_ONE.sub("", _ASIDES.sub(lambda aside: "§", text))
    if _OTHER_SCALE.search(text):
        return None
    numbers = [_number(match, text, cut) for match in _NUMBERS.finditer(text)]
    marked = [index for index, number in enumerate(numbers) if number.marked]
    if marked or (numbers and numbers[0].opens):
        chosen, *later = numbers[marked[-1] if marked else 0 :]
        rivals = {number.value for number in later if number.plausible} - {chosen.value}
        if rivals and (_RETRACTION.search(text) or any(number.opens for number in later)):
            return None
        return _in_scale(chosen.value)
    values = {number.value for number in numbers if number.plausible}
    return _in_scale(values.pop()) if len(values) == 1 and not cut else None


def _in_scale(value: float | None) -> float | None:
    return value + 0.0 if value is not None and -1 <= value <= 1 else None  # + 0.0 turns -0.0 into 0.0.


def _as_digits(text: str) -> str:
    def spelt(match: re.Match[str]) -> str:
        decimals = "".join(str(_DIGITS.index(word)) for word in match[4].split()[1:])
        return f"{match[1]}{'-' if match[2] else ''}{int(match[3] == 'one')}.{decimals or 0}"

    text = _FRACTION.sub(lambda m: f"{(-1 if m[1] else 1) * int(m[2]) / int(m[3]):.6f}", text)
    return _SIGN_WORD.sub("-", _SPELT.sub(spelt, text))


def _number(match: re.Match[str], text: str, cut: bool) -> _Number:
    before, after = text[max(match.start() - 120, 0) : match.start()], text[match.end() : match.end() + 40]
    digits = match[0]
    # A comma is a decimal point only in 0,5 and 1,0: in 1,000 it groups thousands.
    readable = digits.count(",") + digits.count(".") <= 1 and not re.search(r"[1-9]\d*,\d{3}", digits)
    doubtful = _DOUBT_BEFORE.search(before) or _DOUBT_AFTER.match(after) or (cut and after in ("", ".", ","))
    value = float(digits.replace(",", ".")) if readable else float("inf")
    ends = bool(_ENDS_CLAUSE.match(after))
    whole = digits.isdigit()
    line = before.rpartition("\n")[2]
    return _Number(
        None if doubtful else value,
        marked=bool(_MARKED.search(before)) and (ends or not whole or bool(doubtful)),
        opens=not line.strip(" \t\"'([{")
        and (ends or not whole)
        and not (match.start() and before.strip() and cut),
        # A large whole number is a year or a count. A small one must stand where an answer would.
        plausible=abs(value) <= 10 and (not whole or (ends and bool(_OFFERED.search(before)))),
    )
