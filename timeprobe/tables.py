"""Releases, prompts and scores as text for a terminal."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Any

from tabulate import tabulate

from .core.release import Release

Record = Mapping[str, Any]


def release_summary(release: Release) -> str:
    lines = [f"Release {release.version} in {release.path}"]
    events = release.manifest.get("events")
    if events and events["source"] == "file":
        dropped = release.manifest["dropped"]["events"]
        reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in dropped.items())
        columns = ", ".join(f'{role} "{name}"' for role, name in events["columns"].items())
        lines += [
            f"Events: {events['sampled']:,} sampled from {events['usable']:,} usable in {events['file']}",
            f"Columns: {columns}"
            + (f" (dates read as {events['date_order']})" if events["date_order"] else ""),
            f"Dropped: {reasons or 'none'}",
        ]
    elif events:
        lines.append(f"Events: {events['sampled']:,} synthetic")
    if events:
        lines.append(f"Fewest pairs of any relation: {min(events['pairs'].values()):,}")
    rows = [
        [suite, split, f"{count:,}"]
        for suite, splits in release.splits.items()
        for split, count in splits.items()
    ]
    return "\n".join([*lines, "", _table(rows, ["suite", "split", "rows"], texts=2)])


def prompt_text(prompt: Record) -> str:
    variant = "".join(f" {key}={value}" for key, value in prompt["variant"].items())
    lines = [f"--- {prompt['row_id']}{variant} (prompt {prompt['id']})"]
    lines += [f"[{message['role']}]\n{message['content']}" for message in prompt["messages"]]
    if prompt["choices"]:
        lines.append(
            "[choices] " + ", ".join(f"{label} = {meaning}" for label, meaning in prompt["choices"].items())
        )
    return "\n".join(lines) + "\n"


def score_tables(info: Record, records: Sequence[Record]) -> str:
    """For each suite, its whole-suite metrics as a list, then a table for each way of slicing it."""
    selection = info["selection"]
    limit = f", limit {selection['limit']:,}" if selection["limit"] else ""
    heading = (
        f"{info['name']}, {info['settings']['mode']} mode, release {info['release']['version']}, "
        f"split {selection['split']}{limit}\nBrackets hold 95% intervals. A dash cannot be computed."
    )
    if not all(record["complete"] for record in records):
        heading += "\nINCOMPLETE: missing and failed prompts are left out of these scores."
    blocks = [heading]
    for suite, group in groupby(records, key=lambda record: record["suite"]):
        by_keys: dict[tuple[str, ...], list[Record]] = {}
        for record in group:
            by_keys.setdefault(tuple(record["slice"]), []).append(record)
        blocks.append(_whole(suite, by_keys.pop((), [])))
        blocks += [_sliced(keys, sliced) for keys, sliced in by_keys.items()]
    return "\n\n".join(blocks)


def _whole(suite: str, records: Iterable[Record]) -> str:
    rows = [
        [record["metric"], _estimate(record), _p(record["p"]), *_sizes(record)]
        for record in records
        if record["value"] or record["metric"] not in ("missing_rate", "error_rate")
    ]
    return _table(rows, [suite.upper(), "value", "p", "n", "clusters"], texts=2)


def _sliced(keys: tuple[str, ...], records: Sequence[Record]) -> str:
    metrics = list(dict.fromkeys(record["metric"] for record in records))
    slices: dict[tuple[str, ...], dict[str, Record]] = {}
    for record in records:
        slices.setdefault(tuple(record["slice"].values()), {})[record["metric"]] = record
    rows = [
        [
            *where,
            *(_estimate(cells[m]) if m in cells else "" for m in metrics),
            *_sizes(next(iter(cells.values()))),
        ]
        for where, cells in slices.items()
    ]
    return _table(rows, [*keys, *metrics, "n", "clusters"], texts=len(keys) + len(metrics))


def _estimate(record: Record) -> str:
    if record["value"] is None:
        return "     -"
    interval = "-" if record["low"] is None else f"{record['low']: z.3f}, {record['high']: z.3f}"
    return f"{record['value']: z.3f} [{interval}]"


def _p(p: float | None) -> str:
    return "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"


def _sizes(record: Record) -> list[str]:
    return ["" if record[key] is None else f"{record[key]:,}" for key in ("n", "clusters")]


def _table(rows: list[list[str]], headers: list[str], texts: int) -> str:
    """The first `texts` columns are set left, and the rest right."""
    alignment = ["left"] * texts + ["right"] * (len(headers) - texts)
    return tabulate(rows, headers, colalign=alignment, disable_numparse=True, preserve_whitespace=True)
