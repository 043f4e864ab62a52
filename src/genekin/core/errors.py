"""The error that a user can fix, and wording for its messages."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class InputError(ValueError):
    """A fault in the input or the options. The message gives the cause and the remedy."""


def listing(values: Iterable[object], limit: int = 8) -> str:
    """The first few values, for a message."""
    texts = [str(value) for value in values]
    more = f" and {len(texts) - limit:,} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more if texts else "none"


def suggestion(wanted: str, available: Iterable[object]) -> str:
    """A sentence that names the nearest available value, or nothing."""
    by_folded = {str(value).casefold(): str(value) for value in available}
    close = get_close_matches(wanted.casefold(), by_folded, n=1, cutoff=0.75)
    return f" Did you mean {by_folded[close[0]]!r}?" if close else ""


@contextmanager
def reading(path: Path | str, kind: str) -> Iterator[None]:
    """Report whatever a parser raises on a damaged file as a fault of that file."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except FileNotFoundError as error:
        raise InputError(f"{error.filename or path} does not exist. Check the path.") from error
    except (PermissionError, IsADirectoryError) as error:
        raise InputError(f"{path} cannot be opened: {error.strerror}. Give a readable file.") from error
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it again as UTF-8 (in Excel: CSV UTF-8).") from error
    except Exception as error:
        raise InputError(
            f"{path} cannot be read as {kind} ({error}). "
            "It is truncated, damaged or of another format: download or export it again."
        ) from error
