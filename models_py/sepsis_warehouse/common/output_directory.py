"""Creates an output directory atomically, and never over an existing one."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock, Timeout

from sepsis_warehouse.common.atomic_writes import write_directory_atomically
from sepsis_warehouse.common.errors import SepsisError


@dataclass(frozen=True)
class PendingOutput:
    """`files` becomes the output directory. `checkpoint_directory` survives an interruption."""

    files: Path
    checkpoint_directory: Path


@contextmanager
def create_output_directory(out: Path) -> Iterator[PendingOutput]:
    out = out.resolve()
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise SepsisError(f"{out} already exists. Choose another --out, or delete it first.")
    workspace = out.with_name(f".{out.name}.unfinished")
    checkpoint_directory = workspace / "checkpoints"
    workspace.mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(workspace / "lock").acquire(blocking=False)
    except Timeout:
        raise SepsisError(f"Another command is writing {out}.") from None
    try:
        with lock:
            with write_directory_atomically(out, within=workspace) as files:
                yield PendingOutput(files, checkpoint_directory)
                # Without an empty directory at `out`, a single rename publishes every file.
                with suppress(FileNotFoundError):
                    out.rmdir()
            shutil.rmtree(checkpoint_directory, ignore_errors=True)
    finally:
        if not checkpoint_directory.exists():
            shutil.rmtree(workspace, ignore_errors=True)
