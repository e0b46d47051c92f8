"""What the user sees while a command works: notes, tables and progress."""

import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

PLAIN_PROGRESS_EVERY_S = 15.0


def say(message: str) -> None:
    """Print a line in one piece, since several threads and processes share the output."""
    print(f"{message}\n", end="", flush=True)


def show_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    from rich.table import Table

    table = Table(*header, box=None, pad_edge=False)
    for row in rows:
        table.add_row(*map(str, row))
    _console().print(table, soft_wrap=False)


def _console() -> "Console":
    """Names come from users, so nothing printed is read as markup. No line is wrapped, so that paths can be copied."""
    from rich.console import Console

    return Console(
        markup=False, highlight=False, emoji=False, soft_wrap=True, width=None if sys.stdout.isatty() else 1000
    )


@contextmanager
def progress(label: str, total: float, done: int = 0) -> Iterator[Callable[[float], None]]:
    """Yield `advance(amount)`, which drives a bar with the time left, or plain lines when not on a terminal."""
    if sys.stdout.isatty():
        from rich.progress import Progress

        with Progress(console=_console(), transient=True) as bar:
            task = bar.add_task(label.replace("[", r"\["), total=total, completed=done)
            yield lambda amount: bar.advance(task, amount)
        return
    start = shown = time.monotonic()
    gained = 0.0

    def advance(amount: float) -> None:
        nonlocal gained, shown
        gained += amount
        if gained and (now := time.monotonic()) - shown >= PLAIN_PROGRESS_EVERY_S:
            shown, left = now, (now - start) * max(total - done - gained, 0) / gained
            say(f"{label}: {(done + gained) / total:.0%}, {timedelta(seconds=round(left))} left")

    yield advance
