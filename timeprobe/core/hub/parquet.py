"""Rows as Parquet. `datasets` turns the ISO dates of JSONL into timestamps, and keeps Parquet's strings."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..errors import TimeprobeError, one_line
from ..jsonl import Row

_TYPES = {"string": pa.string(), "integer": pa.int64(), "number": pa.float64(), "boolean": pa.bool_()}


@contextmanager
def writing(path: Path, schema: Mapping[str, Any], where: object) -> Iterator[Callable[[list[Row]], None]]:
    """A function that writes more rows. Columns come from the JSON Schema, so all splits have the same."""
    columns = pa.schema({name: _type(field) for name, field in schema["properties"].items()})
    with pq.ParquetWriter(path, columns, compression="zstd") as writer:

        def write(rows: list[Row]) -> None:
            try:
                batch = pa.RecordBatch.from_struct_array(pa.array(rows, pa.struct(columns)))
            except (pa.ArrowException, OverflowError, UnicodeError) as error:
                raise TimeprobeError(f"{where}: Parquet cannot hold a value ({one_line(error)}).") from None
            writer.write_batch(batch)

        yield write


def _type(field: Mapping[str, Any]) -> Any:
    return pa.list_(_type(field["items"])) if field["type"] == "array" else _TYPES[field["type"]]
