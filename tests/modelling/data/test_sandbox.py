import pyarrow as pa

from sepsis_warehouse.modelling.data.sandbox import run_sandboxed


def test_run_sandboxed_respects_thread_and_memory_limits(monkeypatch):
    sql = "select current_setting('threads') as threads, current_setting('memory_limit') as memory"
    rows = pa.table({"stay_id": range(2000)})
    for threads in (3, 1):
        monkeypatch.setenv("SEPSIS_THREADS", str(threads))
        monkeypatch.setenv("SEPSIS_MEMORY_LIMIT", f"{threads}00MiB")
        assert run_sandboxed(sql, rows=rows).to_pylist() == [
            {"threads": threads, "memory": f"{threads}00.0 MiB"}
        ]
