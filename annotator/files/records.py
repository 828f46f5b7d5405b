"""Read the records of a data file, one at a time."""

from collections.abc import Iterator

from annotator.domain.errors import BadInput, listed
from annotator.domain.task import DataFile
from annotator.files.formats.delimited import read_delimited
from annotator.files.formats.json_records import read_json
from annotator.files.formats.parquet import read_parquet
from annotator.files.formats.record import Columns, Record


def _read_workbook(file: DataFile, columns: Columns) -> Iterator[Record]:
    # openpyxl takes a tenth of a second to load.
    from annotator.files.formats.workbook import read_workbook

    return read_workbook(file, columns)


READERS = {
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".json": read_json,
    ".xlsx": _read_workbook,
    ".parquet": read_parquet,
}


def read_records(file: DataFile, columns: Columns) -> Iterator[Record]:
    if file.suffix not in READERS:
        raise BadInput(f"{file}: the name must end in one of {listed(READERS)}, to say what the file holds.")
    return READERS[file.suffix](file, columns)
