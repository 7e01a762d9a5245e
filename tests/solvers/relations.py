"""Answers a `relations` prompt from its text alone, by the definitions that the prompt gives.

It shares nothing with the generator, and fails on whatever it cannot read in just one way.
"""

import calendar
import operator
import re
from datetime import date
from functools import cache
from itertools import combinations, product

MONTHS = {name[:3]: number for number, name in enumerate(calendar.month_name) if name}
MONTH = "|".join(f"{name}|{name[:3]}" for name in calendar.month_name[1:])
SPELLINGS = [
    r"(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)",
    rf"(?P<day>\d\d?)(?:st|nd|rd|th)?[ -](?P<month>{MONTH})[ -](?P<year>\d{{4}})",
    rf"(?P<month>{MONTH}) (?P<day>\d\d?), (?P<year>\d{{4}})",
]
COMPARISONS = {"earlier than": operator.lt, "later than": operator.gt, "on the day": operator.eq}
# The words that say which end a date is. The last one before the date decides.
CUES = {
    "starts": "from|between|since|began|begun|begins|opened|opening|admitted|sworn in|launched|walked out"
    "|check_in|start|laid|encircled|commencing|came to me|she came|imposed|arrived|broke out|taken effect"
    "|ground was broken|valid|valid_from|sidelined|fly out|went into|under quarantine|kicked off|first"
    "|appointed|offline",
    "ends": "until|through|closed|discharged|left|re-entered|went back|called off|check_out|filled in"
    "|completion|curtain fell|lifted|expiring|departure|wrapped|put out|lapsed|completed|returned|concluded"
    "|home|came out|released|valid_until|ended|last|recalled|shut|restored",
}
CUE = re.compile("|".join(rf"\b(?P<{end}>{words})\b" for end, words in CUES.items()), re.IGNORECASE)
NOT_NAMES = {"Bridge", "Dr", "In", "Policy", "Project", "Road", "Suppose", "The"}


def solve(prompt):
    """The label to reply with: a letter, YES or NO."""
    _, listed, _, *told, last = prompt.split("\n\n")
    scenario, (question, instruction, *options) = "\n\n".join(told), last.split("\n")
    names = names_in(question, scenario)
    if not dates_in(scenario):
        assert "possible" in instruction
        return "YES" if is_possible(listed, scenario, question) else "NO"

    periods = periods_in(scenario, names)
    holds = relation_between(listed, *(periods[name] for name in names))
    if not options:
        return "YES" if phrase_in(listed, question) == holds else "NO"
    letters = {name: letter for letter, name in (option.split(") ") for option in options)}
    assert sorted(letters) == sorted(phrase.removeprefix("is ") for phrase in definitions(listed))
    return letters[holds.removeprefix("is ")]


@cache
def definitions(listed):
    """Each relation's phrase, with its conditions: an end of X, a comparison and an end of Y."""
    found = {}
    for line in listed.split("\n"):
        phrase, meaning = re.fullmatch(r"- X (.+) Y: (.+)\.", line).groups()
        clauses = re.split(r", (?:and )?", meaning)
        found[phrase] = [re.fullmatch(r"X (starts|ends) (.+) Y (starts|ends)", c).groups() for c in clauses]
    return found


def relation_between(listed, x, y):
    (holds,) = (
        phrase
        for phrase, conditions in definitions(listed).items()
        if all(COMPARISONS[how](x[mine], y[theirs]) for mine, how, theirs in conditions)
    )
    return holds


def capitalised(text):
    return [word for word in re.findall(r"\b[A-Z][a-z]+", text) if word not in NOT_NAMES]


def names_in(question, scenario):
    """The two names in the question, in its order."""
    first, second = dict.fromkeys(word for word in capitalised(question) if word in capitalised(scenario))
    return first, second


def dates_in(text):
    found = []
    for match in (match for spelling in SPELLINGS for match in re.finditer(rf"\b{spelling}\b", text)):
        month = int(match["month"]) if match["month"].isdigit() else MONTHS[match["month"][:3]]
        found.append((match.start(), match.end(), date(int(match["year"]), month, int(match["day"]))))
    return sorted(found)


def periods_in(scenario, names):
    """A date belongs to the name last mentioned, or if none was, to the first. With no cue it is the
    start, unless that is known. In a table, the columns say the same.
    """
    periods, owner, read = {name: {} for name in names}, None, 0
    mention = re.compile(rf"\b(?:{'|'.join(names)})\b")
    for start, end, day in dates_in(scenario):
        before, read = scenario[read:start], end
        owner = (mention.findall(before) or [owner or mention.search(scenario)[0]])[-1]
        cues = [] if before.rstrip().endswith(("|", ";")) else [cue.lastgroup for cue in CUE.finditer(before)]
        which = cues[-1] if cues else "ends" if "starts" in periods[owner] else "starts"
        assert which not in periods[owner], scenario
        periods[owner][which] = day
    assert all(period["starts"] < period["ends"] for period in periods.values()), scenario
    return periods


def phrases(listed):
    return re.compile(rf"\b(?:{'|'.join(definitions(listed))})\b")


def phrase_in(listed, text):
    (phrase,) = phrases(listed).findall(text)
    return phrase


def is_possible(listed, scenario, question):
    """A premise links the names on either side of its phrase. Every placing of the periods is tried."""
    premises = []
    for match in phrases(listed).finditer(scenario):
        left, right = capitalised(scenario[: match.start()]), capitalised(scenario[match.end() :])
        premises.append((left[-1], match[0], right[0]))
    first, last = names_in(question, scenario)
    (one,), (two,) = [p for p in premises if p[0] == first], [p for p in premises if p[2] == last]
    assert len(premises) == 2 and one[2] == two[0] not in (first, last), scenario
    return (one[1], two[1], phrase_in(listed, question)) in triangles(listed)


@cache
def triangles(listed):
    periods = [{"starts": start, "ends": end} for start, end in combinations(range(7), 2)]
    numbers = range(len(periods))
    held = {(i, j): relation_between(listed, periods[i], periods[j]) for i, j in product(numbers, repeat=2)}
    return {(held[i, j], held[j, k], held[i, k]) for i, j, k in product(numbers, repeat=3)}
