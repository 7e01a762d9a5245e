"""Sample prompts and replies. They are those with the lowest ids, which are hashes, so nobody picked them."""

from bisect import insort
from collections import defaultdict
from collections.abc import Iterator, Sequence

from ..core import jsonl
from ..core.files import bundled
from ..core.jsonl import Row
from ..core.release import prompt_file
from ..core.templates import Templates
from ..eval.parsing import Answer
from ..eval.prompt import Item
from ..eval.replies import Reply
from ..eval.suites import suite_named
from .entries import Entry
from .exhibits import Exhibit, Listing

PER_STATUS = 2
LONGEST = 4000  # Characters of one text.
Kept = tuple[Item, Reply, Answer]


class Picker:
    """Keeps a few replies of each status."""

    def __init__(self) -> None:
        self._kept: dict[str, list[Kept]] = defaultdict(list, ok=[])

    def add(self, item: Item, replies: list[Reply], answers: list[Answer]) -> None:
        for reply, answer in zip(replies, answers, strict=True):
            own = self._kept[answer.status]
            if len(own) < PER_STATUS or item.id < own[-1][0].id:
                if all(other is not item for other, _, _ in own):
                    insort(own, (item, reply, answer), key=lambda sample: sample[0].id)
                del own[PER_STATUS:]

    def picked(self) -> list[Kept]:
        return [sample for own in self._kept.values() for sample in own]


def exhibits(entries: Sequence[Entry]) -> Iterator[Exhibit]:
    yield Exhibit("replies", [row for entry in entries for row in _rows(entry)], Listing())


def _rows(entry: Entry) -> Iterator[Row]:
    kept: list[Kept] = entry.gathered[__name__]
    chats = _chats(entry, [item for item, _, _ in kept])
    for item, reply, answer in kept:
        prompt = "\n\n".join(message["content"] for message in chats.get(item.id, ()))
        logprobs = "\n".join(f"{label}: {value}" for label, value in reply.get("logprobs", {}).items())
        texts = {"prompt": prompt, "logprobs": logprobs} | {
            k: reply.get(k, "") for k in ("reasoning", "text", "error")
        }
        names = {"model": entry.label, "suite": entry.suite, "id": item.id, "row_id": item.row["id"]}
        yield (
            names | {"status": answer.status, "answer": answer.value} | {k: _cut(v) for k, v in texts.items()}
        )


def _chats(entry: Entry, items: list[Item]) -> dict[str, list[Row]]:
    """A run keeps no text of a derived split. Our template gives it back if the prompt's id agrees."""
    wanted = {item.id for item in items}
    if "derived" not in entry.run.info["prompts"][entry.suite]:
        lines = jsonl.read(entry.run.path / "items" / f"{entry.suite}.jsonl")
        return {line["id"]: line["messages"] for line in lines if line["id"] in wanted}
    name = prompt_file(entry.suite)
    templates = Templates({name: (bundled("templates") / name).read_text("utf-8")}, "timeprobe")
    prompts = (prompt for item in items for prompt in suite_named(entry.suite).prompts(item.row, templates))
    return {prompt.id: prompt.messages for prompt in prompts if prompt.id in wanted}


def _cut(text: str) -> str:
    """The end is kept, since that is where an answer or a cut-off shows."""
    return text if len(text) <= LONGEST else f"{text[: LONGEST // 2]}\n[…]\n{text[-LONGEST // 2 :]}"
