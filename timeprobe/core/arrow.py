"""Rows as a `datasets.Dataset`. Its own JSON reader turns ISO dates into timestamps, so it is bypassed."""

from collections.abc import Iterator
from itertools import islice

import datasets
import pyarrow as pa

from .jsonl import Row


def dataset(rows: Iterator[Row], split: str, fingerprint: str) -> datasets.Dataset:
    tables = []
    while batch := list(islice(rows, 50_000)):
        tables.append(pa.Table.from_struct_array(pa.array(batch)))
    table = pa.concat_tables(tables, promote_options="default")
    return datasets.Dataset(table, split=datasets.NamedSplit(split), fingerprint=fingerprint)
