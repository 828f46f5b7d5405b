"""Open a text file, whatever program saved it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from charset_normalizer import from_bytes

from annotator.domain.errors import BadInput

_SAMPLE_BYTES = 1 << 20
_REMEDY = "Save it as UTF-8, or name its encoding."


@contextmanager
def open_text(path: Path, encoding: str | None = None) -> Iterator[TextIO]:
    """Line ends are left as they are, for the csv module."""
    try:
        encoding = encoding or encoding_of(path)
        with path.open(encoding=encoding, newline="") as file:
            if file.read(1) != "\ufeff":
                file.seek(0)
            yield file
    except FileNotFoundError as error:
        raise BadInput(f"{path}: there is no such file. Check the name and the folder.") from error
    except OSError as error:
        raise BadInput(f"{path} cannot be read: {error.strerror}.") from error
    except UnicodeError as error:
        raise BadInput(f"{path} is not all {encoding} text. {_REMEDY}") from error


def encoding_of(path: Path) -> str:
    matches = from_bytes(_sample(path), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=10)
    # By its score alone, a short text such as "xAé" would be taken for Windows text.
    match = next((each for each in matches if each.encoding == "utf_8"), matches.best())
    if match is None:
        raise BadInput(f"{path} is not UTF-8, UTF-16 or Windows text. {_REMEDY}")
    return match.encoding


def _sample(path: Path) -> bytes:
    """The first stretch of the file that tells encodings apart, so that a large file is not held whole."""
    with path.open("rb") as file:
        blocks = iter(lambda: file.read(_SAMPLE_BYTES), b"")
        sample = next((block for block in blocks if not block.isascii()), b"")
    if len(sample) < _SAMPLE_BYTES:
        return sample
    # End between two characters.
    return sample[: next((end for end in range(len(sample), 0, -2) if sample[end - 1] < 0x80), None)]
