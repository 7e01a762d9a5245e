"""Wording that keeps a stated answer, a rating or a label, from being the model's own."""

import re

# Matches the text before an answer that is only entertained: "whether the answer is YES".
SUPPOSED = re.compile(r"(?i)\b(?:whether|if|suppose|assuming) (?:the|my) (?:\w+ ){1,2}(?:is|were) \W*$")

_RETRACTION = re.compile(
    r"(?i)(?:^|[\n.,;!?—(-])\s*(?:but |hmm,? |oh,? |no,? )?"
    r"(?:wait[,.!—]|actually,|correction\b|on (?:reflection|second thought)|i mean\b"
    r"|that(?:'s| is) (?:wrong|not right))"
)
_PENDING = re.compile(r"(?i)\b(?:answer|rating|score)(?: is|:)\W*$")


def retracts(rest: str, cut: bool) -> bool:
    """Whether what follows an answer takes it back, or was cut on the way to another."""
    return bool(_RETRACTION.search(rest) or (cut and _PENDING.search(rest)))
