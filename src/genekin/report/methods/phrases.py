"""Small pieces of English that the sentences of methods share."""

from collections.abc import Collection, Sequence


def with_and(items: Sequence[str]) -> str:
    """Join items as "a, b and c"."""
    if len(items) < 2:
        return "".join(items)
    return f"{', '.join(items[:-1])} and {items[-1]}"


def span(counts: Collection[int]) -> str:
    """Write counts as "1,200" if they are all the same, and otherwise as "900 to 1,200"."""
    if min(counts) == max(counts):
        return f"{min(counts):,}"
    return f"{min(counts):,} to {max(counts):,}"


def in_brackets(remarks: Sequence[str]) -> str:
    """Write remarks as " (a; b)", to follow a word. Without any there is nothing to write."""
    return f" ({'; '.join(remarks)})" if remarks else ""


def some_of(most: int, count: int, things: str) -> str:
    """Say how many of `count` things a figure shows, if it has room for `most`."""
    return f"The first {most:,} of {count:,} {things}" if most < count else f"All {things} ({count:,})"
