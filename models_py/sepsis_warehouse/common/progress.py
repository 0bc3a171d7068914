"""Progress for long work. It goes to standard error, so results on standard output can be piped."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint

from rich.console import Console
from rich.markup import escape
from rich.progress import Progress, TimeElapsedColumn

# Markup is off so that file names and other text of the user's print as they are.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Show a bar while the block runs and leave one line behind. Yields a function that advances the bar."""
    started = time.perf_counter()
    columns = (*Progress.get_default_columns(), TimeElapsedColumn())
    hidden = not console.is_terminal
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)
    console.print(f"{description} ({time.perf_counter() - started:.1f} s)", style="dim")


def track[T](items: Iterable[T], description: str, total: int | None = None) -> Iterator[T]:
    """Iterate under a progress bar. Items that have no length need a `total`."""
    with step(description, total or length_hint(items)) as advance:
        for item in items:
            yield item
            advance(1)
