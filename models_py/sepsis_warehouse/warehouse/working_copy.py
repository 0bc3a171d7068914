"""A build writes to a copy, which replaces the warehouse only if the build succeeds."""

import os
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from pathlib import Path

from filelock import AcquireReturnProxy, FileLock, Timeout

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.warehouse.database import open_database


def acquire_build_lock(db: Path) -> AcquireReturnProxy:
    """Return a context manager that keeps other builds of `db` from starting."""
    db.parent.mkdir(parents=True, exist_ok=True)
    try:
        return FileLock(db.with_name(f".{db.name}.lock")).acquire(blocking=False)
    except Timeout:
        raise SepsisError(f"{db} is being built by another program. Wait for it to finish.") from None


@contextmanager
def open_working_copy(db: Path) -> Iterator[Path]:
    """Yield the path of a copy of `db`, and replace `db` with it if the block succeeds."""
    directory = db.with_name(f"{db.name}.building")
    working_copy = directory / "warehouse.duckdb"
    with acquire_build_lock(db), ExitStack() as stack:
        # A killed build leaves this directory behind.
        shutil.rmtree(directory, ignore_errors=True)
        directory.mkdir(mode=0o700)
        stack.callback(shutil.rmtree, directory, ignore_errors=True)
        checkpoint_database(db)
        if stamp := _get_stamp(db):
            shutil.copy(db, working_copy)
        # The read lock lets others read meanwhile, but not write, since their changes would be lost.
        with open_database(db, read_only=True) if stamp else nullcontext():
            yield working_copy
        # This fails if the disk is full.
        checkpoint_database(working_copy)
        with working_copy.open("rb+") as file:
            os.fsync(file.fileno())
        if _get_stamp(db) != stamp:
            raise SepsisError(f"{db} was changed during the build, so it was not replaced. Build again.")
        # The write-ahead log of a deleted warehouse would be replayed into the new one.
        Path(f"{db}.wal").unlink(missing_ok=True)
        working_copy.replace(db)


def checkpoint_database(db: Path) -> None:
    """If `db` exists, merge its write-ahead log into it. Raises if another connection has it open."""
    if db.exists():
        with open_database(db, read_only=False) as connection:
            if connection.execute("select count from duckdb_connection_count()").fetchall() != [(1,)]:
                raise SepsisError(f"{db} is open in another connection. Close it there and try again.")
            connection.execute("checkpoint")


def _get_stamp(db: Path) -> tuple[int, ...] | None:
    if not db.exists():
        return None
    wal = Path(f"{db}.wal")
    return db.stat().st_size, db.stat().st_mtime_ns, wal.stat().st_size if wal.exists() else 0
