"""Lets Ctrl-C stop a fit."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

_INTERRUPT_WARNING = "Training interrupted by user"


@contextmanager
def propagate_interrupts() -> Iterator[None]:
    """Re-raise the KeyboardInterrupt that scikit-learn's MLPs catch and report as a warning."""
    # Only the main thread is interrupted, and the warning filters are shared by all.
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("error", _INTERRUPT_WARNING)
        try:
            yield
        except UserWarning as warning:
            if str(warning).startswith(_INTERRUPT_WARNING):
                raise KeyboardInterrupt from None
            raise
