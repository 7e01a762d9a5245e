"""Which cells of the composition table `compose` asks about, so that no cheap rule beats chance."""

from collections import Counter
from collections.abc import Iterator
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


def twin_cells(seed: int) -> Iterator[dict[str, Cell]]:
    """For each relation in turn, a cell where it is possible and one where it is not.

    Some premises allow far more than others. Each pick favours what has been asked least, and
    premises that have so far leaned to the other answer.
    """
    table, used, lean = composition(), Counter[object](), Counter[object]()
    for turn in count():
        for asked in RELATIONS:
            twins = {}
            for answer, sign in ANSWERS.items():
                wanted = (answer == "yes", _is_premise(asked, answer, turn))
                costs = {
                    cell: (
                        used[cell] > 0,
                        USE * used[cell, asked]
                        + sign * (CELL * lean[cell] + sum(lean[name] for name in {*cell} - {asked})),
                        hash64(seed, "relations", turn, asked, cell),
                    )
                    for cell, possible in table.items()
                    if (asked in possible, asked in cell) == wanted
                }
                twins[answer] = cell = min(costs, key=costs.__getitem__)
                used.update((cell, (cell, asked)))
                lean.update(dict.fromkeys((cell, *cell, asked), sign))
            yield twins


USE, CELL = 4, 2
