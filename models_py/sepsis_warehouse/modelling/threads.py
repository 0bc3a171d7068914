"""One thread limit for every library, and a parallel map that respects it."""

import os
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import pyarrow as pa
from joblib import Parallel, cpu_count, delayed, effective_n_jobs, parallel_config
from threadpoolctl import ThreadpoolController, threadpool_limits

from sepsis_warehouse.warehouse.limits import get_thread_limit

# Fits that run at once each copy their features. Together they may hold this much.
MAX_PARALLEL_BYTES = 2**30


@contextmanager
def limit_threads(threads: int | None = None) -> Iterator[None]:
    """Let forests, XGBoost, BLAS and Arrow use this many threads.

    The default is SEPSIS_THREADS, else OMP_NUM_THREADS, else every core.
    """
    threads = threads or get_thread_limit() or int(os.environ.get("OMP_NUM_THREADS") or cpu_count())
    arrow_threads = pa.cpu_count()
    pa.set_cpu_count(threads)
    try:
        with parallel_config(backend="threading", n_jobs=threads), threadpool_limits(threads):
            yield
    finally:
        pa.set_cpu_count(arrow_threads)


def parallel_map[T, R](work: Callable[[T], R], items: Sequence[T], feature_bytes: int = 0) -> Iterator[R]:
    """Map in order. The threads of `limit_threads` are divided among the items, because one small fit uses
    several poorly. `feature_bytes` is what each item's work copies."""
    threads = effective_n_jobs(None)
    workers = min(threads, len(items), MAX_PARALLEL_BYTES // max(feature_bytes, 1))
    if workers <= 1:
        yield from map(work, items)
        return
    threads_per_worker, pools = threads // workers, ThreadpoolController()

    def run_with_thread_limit(item: T) -> R:
        # These two settings belong to a thread, and BLAS's to the process.
        with (
            parallel_config(backend="threading", n_jobs=threads_per_worker),
            pools.limit(limits=threads_per_worker, user_api="openmp"),
        ):
            return work(item)

    # scikit-learn swaps the process's warning filters, and threads may swap them back out of order.
    with warnings.catch_warnings(), pools.limit(limits=threads_per_worker, user_api="blas"):
        pool = Parallel(workers, backend="threading", return_as="generator")
        yield from pool(map(delayed(run_with_thread_limit), items))
