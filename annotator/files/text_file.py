"""Open a text file, whatever program saved it."""

from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from annotator.domain.errors import BadInput
from annotator.domain.task import DataFile

_SAMPLE_BYTES = 1 << 20
_REMEDY = "Save it as UTF-8, or name its encoding."


@contextmanager
def open_text(file: DataFile) -> Iterator[TextIO]:
    """Line ends are left as they are, for the csv module."""
    try:
        encoding = encoding_of(file)
        with file.path.open(encoding=encoding, newline="") as text:
            if text.read(1) != "\ufeff":
                text.seek(0)
            yield text
    except FileNotFoundError as error:
        raise BadInput(f"{file}: there is no such file. Check the name and the folder.") from error
    except OSError as error:
        raise BadInput(f"{file} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise BadInput(f"{file} is not all {encoding} text. {_REMEDY}") from error


def read_text(file: DataFile, longest: int) -> str:
    with open_text(file) as text:
        whole = text.read(longest + 1)
    if len(whole) > longest:
        raise BadInput(f"{file} is longer than {longest:,} characters. Shorten it.")
    return whole


def lines_of(file: DataFile, text: TextIO, longest: int) -> Iterator[str]:
    for number in count(1):
        line = text.readline(longest + 1)
        if len(line) > longest:
            raise BadInput(f"{file}, line {number}: longer than {longest:,} characters. Shorten it.")
        if not line:
            return
        yield line


def encoding_of(file: DataFile) -> str:
    if file.encoding:
        return file.encoding
    matches = from_bytes(_sample(file.path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # By its score alone, a short text such as "xAé" would be taken for Windows text.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        raise BadInput(f"{file} is not UTF-8, UTF-16 or Windows text. {_REMEDY}")
    return match.encoding


def encoding_note(file: DataFile) -> str | None:
    """Windows text cannot be told from that of other regions, so the user is told what was assumed."""
    if file.encoding or file.suffix in (".xlsx", ".parquet") or encoding_of(file) != "cp1252":
        return None
    return f"{file} was read as Western Windows text (cp1252). If its letters look wrong, name its encoding."


def _sample(path: Path) -> bytes:
    """The first stretch of the file that tells encodings apart, so that a large file is not held whole."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if len(sample) < _SAMPLE_BYTES:
        return sample
    # End between two characters.
    return sample[: next((end for end in range(len(sample), 0, -2) if sample[end - 1] < 0x80), None)]
