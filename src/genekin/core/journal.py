"""The journal of a run: its notices, steps, timings and releases of knowledge, which all go into run.json.

An analysis opens a journal with `keeping`, and code at any depth writes to it through the functions here. With no
journal open, they show nothing and keep nothing.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeVar

from genekin.core import display
from genekin.core.wording import for_caller

T = TypeVar("T")


@dataclass
class Journal:
    """What one run has recorded so far."""

    quiet: bool = True
    notices: list[str] = field(default_factory=list)
    timings: dict[str, float] = field(default_factory=dict)  # seconds, by step
    knowledge: dict[str, str] = field(default_factory=dict)  # the release of each kind of knowledge used
    steps: list[dict[str, Any]] = field(default_factory=list)
    resolved: dict[str, Any] = field(default_factory=dict)
    subject: str | None = None  # the input that is being worked on, where there are several
    is_showing_bar: bool = False


_open_journal: ContextVar[Journal | None] = ContextVar("journal", default=None)


def current() -> Journal:
    """The open journal, or else a quiet one that nobody reads."""
    return _open_journal.get() or Journal()


@contextmanager
def keeping(quiet: bool) -> Iterator[Journal]:
    """Collect what happens inside into a new journal."""
    journal = Journal(quiet=quiet)
    token = _open_journal.set(journal)
    try:
        yield journal
    finally:
        _open_journal.reset(token)


def take_over(other: Journal) -> None:
    """Add what another journal has kept to the open one. Notices that it kept quiet about are given now."""
    journal = current()
    for text in other.notices:
        _keep_notice(text, show=other.quiet)
    journal.steps += [step for step in other.steps if step not in journal.steps]
    journal.timings |= other.timings
    journal.knowledge |= other.knowledge
    journal.resolved |= other.resolved


def notice(text: str) -> None:
    """Tell the user something, and keep it with the result. The same notice is given only once."""
    journal = current()
    if journal.subject:
        text = f"{journal.subject}: {text}"
    _keep_notice(for_caller(text), show=True)


def _keep_notice(text: str, show: bool) -> None:
    journal = current()
    if text in journal.notices:
        return
    journal.notices.append(text)
    if show and not journal.quiet:
        display.log_notice(text)


def show(text: str) -> None:
    """Show something, such as a table, before the work starts. Unlike a notice, it is not kept."""
    if not current().quiet:
        display.log_paragraph(text)


@contextmanager
def about(subject: str | None) -> Iterator[None]:
    """Name the input that the notices and steps inside are about."""
    journal = current()
    outer_subject = journal.subject
    journal.subject = subject
    try:
        yield
    finally:
        journal.subject = outer_subject


def record_step(step: str, **facts: Any) -> None:
    """Keep something that the run did, as plain data. The methods paragraph and the report are written from these."""
    journal = current()
    entry: dict[str, Any] = {"step": step}
    if journal.subject:
        entry["input"] = journal.subject
    entry |= _plain(facts)
    if entry not in journal.steps:
        journal.steps.append(entry)


def record_resolved(**options: Any) -> None:
    """Keep the values that options took where they were left to genekin, as `unit="auto"` is."""
    journal = current()
    # What holds for one of several inputs is in that input's steps.
    if not journal.subject:
        journal.resolved.update(_plain(options))


def _plain(value: Any) -> Any:
    """The value as JSON will give it back: with Python's own numbers for NumPy's, and lists for arrays and tuples."""
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def used_release(name: str, release: str) -> None:
    """Keep which release of some knowledge, such as the ontology, the run used."""
    current().knowledge[name] = release


@contextmanager
def timed(step: str) -> Iterator[None]:
    """Add the seconds spent inside to the step's total."""
    timings = current().timings
    start = time.perf_counter()
    yield
    seconds = time.perf_counter() - start
    timings[step] = round(timings.get(step, 0) + seconds, 3)


def track(items: Iterable[T], description: str, total: int) -> Iterator[T]:
    """Iterate under a progress bar."""
    with working(description, total) as advance:
        for item in items:
            yield item
            advance()


@contextmanager
def working(description: str, total: int | None = None) -> Iterator[display.Advance]:
    """Show a bar, and yield the call that advances it. Of bars inside each other, only the outermost is shown."""
    journal = current()
    if journal.quiet or journal.is_showing_bar:
        with display.no_bar() as advance:
            yield advance
        return
    journal.is_showing_bar = True
    try:
        with display.progress_bar(description, total) as advance:
            yield advance
    finally:
        journal.is_showing_bar = False
