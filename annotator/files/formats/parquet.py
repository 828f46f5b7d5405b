"""Read Parquet, which needs the `parquet` extra."""

import math
from collections.abc import Iterator
from typing import Any

from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile
from annotator.files.formats.record import Columns, Record, cell_text

_ROWS_AT_ONCE = 2_000


def read_parquet(file: DataFile, columns: Columns) -> Iterator[Record]:
    try:
        from pyarrow import ArrowException, parquet
    except ImportError as error:
        raise BadInput(f"{file} is Parquet, which needs an extra: pip install 'judge-annotator[parquet]'.") from error
    try:
        with parquet.ParquetFile(file.path, buffer_size=1 << 20, pre_buffer=False) as table:
            names = columns.checked(table.schema_arrow.names, str(file))
            rows = (row for batch in table.iter_batches(_ROWS_AT_ONCE, use_threads=False) for row in batch.to_pylist())
            for line, row in enumerate(rows, start=1):
                yield Record(line, dict(zip(names, map(_as_json, row.values()), strict=True)))
    except (ArrowException, OSError) as error:
        raise BadInput(f"{file} cannot be read as Parquet. Save it again, or as JSON Lines.") from error


def _as_json(value: Any) -> Any:
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, dict):
        return {name: _as_json(member) for name, member in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_as_json, value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else cell_text(value)
