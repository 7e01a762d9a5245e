"""Which cells of the composition table `compose` asks about, so that no cheap rule beats chance."""

from collections import Counter
from collections.abc import Iterator
from functools import cache
from itertools import count

from timeprobe.core.intervals import RELATIONS
from timeprobe.core.relations import Cell, composition
from timeprobe.core.seeds import hash64

ANSWERS = {"yes": 1, "no": -1}


def _is_premise(asked: str, answer: str, turn: int) -> bool:
    """On odd turns, the relation asked about is a premise in both twins.

    But `before` and `after` are always possible when they are premises. So they are that only now and
    then, with yes, and `meets` and `met_by` then make up for it with no.
    """
    if asked in ("before", "after"):
        return turn % 8 == 3 and answer == "yes"
    if asked in ("meets", "met_by") and turn % 8 == 3:
        return answer == "no"
    return turn % 2 == 1


@cache
def _cells(asked: str, answer: str, is_premise: bool) -> list[Cell]:
    wanted = (answer == "yes", is_premise)
    return [cell for cell, possible in composition().items() if (asked in possible, asked in cell) == wanted]


def twin_cells(seed: int) -> Iterator[dict[str, Cell]]:
    """For each relation in turn, a cell where it is possible and one where it is not.

    A cell not yet used comes first. After that, since some premises allow far more than others, a
    pick favours new questions, and cells and premises that have so far leaned to the other answer.
    """
    used, lean = Counter[object](), Counter[object]()
    for turn in count():
        for asked in RELATIONS:
            twins = {}
            for answer, sign in ANSWERS.items():
                cells = _cells(asked, answer, _is_premise(asked, answer, turn))
                costs = {
                    cell: (
                        used[cell] > 0,
                        used[cell, asked] + sign * sum(lean[c] for c in _cues(cell, asked)),
                    )
                    for cell in cells
                }
                least = min(costs.values())
                cheapest = [cell for cell in cells if costs[cell] == least]
                twins[answer] = cell = cheapest[
                    hash64(seed, "relations", turn, asked, answer) % len(cheapest)
                ]
                used.update((cell, (cell, asked)))
                lean.update(dict.fromkeys(_cues(cell, asked), sign))
            yield twins


@cache
def _cues(cell: Cell, asked: str) -> list[object]:
    """What may tell a row from its twin."""
    return [cell, *(set(cell) - {asked})]
