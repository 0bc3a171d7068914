import os
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager

import duckdb
import pytest
from filelock import FileLock
from typer.testing import CliRunner

from sepsis_warehouse.cli.build import app, parse_options
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.ingest import event_tables
from sepsis_warehouse.warehouse import build, building, compiled_models, connect
from tests.support.raw_files import create_challenge_text, write_file
from tests.support.small_project import CHART, MIMIC, run_with_project

pytestmark = pytest.mark.slow


@pytest.fixture
def db(project, mimic, tmp_path):
    """Renamed after the schema `mimic`, as an existing warehouse may be."""
    built = build(tmp_path / "out" / "new.duckdb", mimic=mimic).db
    return built.rename(built.with_name("mimic.duckdb"))


def fetch_rows(db, query):
    with connect(db) as connection:
        return connection.execute(query).fetchall()


def list_siblings(db):
    return {path.name for path in db.parent.iterdir() if path.suffix != ".lock"} - {db.name}


@contextmanager
def lock_in_subprocess(db):
    code = "import duckdb, sys; c = duckdb.connect(sys.argv[1]); print(flush=True); sys.stdin.read()"
    with subprocess.Popen(
        [sys.executable, "-c", code, db], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as holder:
        holder.stdout.readline()
        yield


def test_build_records_sql_and_survives_renaming(db):
    assert fetch_rows(db, "from mimic.twice") == [(200,)]
    assert list_siblings(db) == set()
    renamed = db.rename(db.with_name("it's a.b #1.db"))
    with duckdb.connect(renamed) as plain_client:
        assert plain_client.sql("from core.stays").fetchall() == [(1,), (2,)]
    recorded = fetch_rows(renamed, "select model, relation, sql, depends_on from meta.models")
    [total] = [row for row in recorded if row[0] == "total"]
    assert (total[1], total[3]) == ('"mimic"."total"', ['"raw_mimic3"."chartevents"'])
    assert fetch_rows(renamed, total[2]) == [(100, None)]
    compiled = {model.model: model for model in compiled_models()}
    assert compiled.keys() - {row[0] for row in recorded} == {"settings"}
    for name, relation, sql, depends_on in recorded:
        assert (compiled[name].relation, compiled[name].sql) == (relation, sql)
        # The compiled project has every release, and this warehouse has one.
        assert [table for table in compiled[name].depends_on if "mimic4" not in table] == depends_on


@pytest.mark.parametrize("name", ["mimic.duckdb", "ICU.v2.db", "features", "raw_mimic3.duckdb"])
def test_build_rejects_new_file_named_after_schema(project, mimic, tmp_path, name):
    with pytest.raises(SepsisError, match=r"named after the schema .* Call it \w+_warehouse\.duckdb"):
        build(tmp_path / "out" / name, mimic=mimic)
    assert not (tmp_path / "out").exists()


def test_rebuild_runs_only_changed_models_and_keeps_user_tables(db, mimic, monkeypatch):
    with connect(db, read_only=False) as connection:
        connection.execute("create table mimic.mine as select 7; create view notes as from mimic.twice")
    with monkeypatch.context() as patch:
        patch.setattr(event_tables, "read_table", lambda *_, **__: pytest.fail("read again"))
        assert build(db, mimic=mimic, options={"hours_after_suspicion": 4}).built == [
            "mimic.total",
            "mimic.twice",
        ]
    assert fetch_rows(db, "from mimic.mine, notes") == [(7, 160)]
    assert fetch_rows(db, "select value from meta.options where name = 'hours_after_suspicion'") == [("4",)]

    write_file(mimic / "CHARTEVENTS.csv", CHART + "211,1\n")
    assert build(db, mimic=mimic, options={"hours_after_suspicion": 4}).built == [
        "mimic.total",
        "mimic.twice",
    ]
    assert fetch_rows(db, "from notes") == [(162,)]
    build(db, mimic=mimic)
    assert fetch_rows(db, "from notes") == [(202,)]


def test_unchanged_build_skips_dbt_and_leaves_file_untouched(db, mimic, monkeypatch):
    before = db.read_bytes()
    monkeypatch.setattr(building, "run_dbt", lambda *_: pytest.fail("dbt ran"))
    again = build(db, mimic=mimic)
    assert (again.built, db.read_bytes()) == ([], before) and "mimic.twice" in again.unchanged
    assert again.notes[-1].endswith("Call it mimic_warehouse.duckdb.")


@pytest.mark.parametrize(
    "change",
    ["drop table mimic.twice", "delete from meta.raw_tables", "update meta.source_options set value = 1"],
)
def test_repeated_build_repairs_modified_warehouse(db, mimic, change):
    tables = ("mimic.twice", "meta.raw_tables", "meta.source_options")
    before = [fetch_rows(db, f"from {table} order by all") for table in tables]
    with connect(db, read_only=False) as connection:
        connection.execute(change)
    build(db, mimic=mimic)
    assert [fetch_rows(db, f"from {table} order by all") for table in tables] == before


def test_rebuild_drops_removed_models(db, mimic, editable_project):
    marts = editable_project / "dbt_project/models/outcomes"
    write_file(marts / "total.sql", MIMIC + "select 1 as total")
    (marts / "stays.sql").unlink()
    build(db, mimic=mimic)
    assert fetch_rows(db, "from mimic.twice") == [(2,)]
    assert fetch_rows(db, "from duckdb_tables() where table_name = 'stays'") == []


def test_cli_adds_source_with_thread_and_memory_limits(db, tmp_path):
    stay = write_file(tmp_path / "p000001.psv", create_challenge_text())
    arguments = ["--physionet", stay, "--db", db, "--threads", "3", "--memory-limit", "300MiB"]
    result = CliRunner().invoke(app, list(map(str, arguments)))
    assert result.stdout.splitlines()[1:] == [f"{db}: 1 models built, 0 already up to date."]
    assert fetch_rows(db, "from physionet.settings, mimic.twice") == [(3, 3, "300.0 MiB", 200)]
    assert "SEPSIS_DB" not in os.environ


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"mimic": None}, "at least one of .*--mimic"),
        ({"mimic": "absent"}, "absent does not exist"),
        ({"options": {"culture": "all"}}, "no option 'culture'.* cultures"),
        ({"options": {"cultures": "every"}}, "cannot be 'every'.* blood"),
        ({"options": {"cultures": "{{ 'all' }}"}}, "one word or number"),
        ({"options": {"hours_after_suspicion": "1; drop table x"}}, "one word or number"),
        ({"only": "features"}, "Choose from: labels"),
        ({"threads": 0}, "from 1 to"),
        ({"memory_limit": "lots"}, "like 8GB"),
    ],
)
def test_build_rejects_invalid_arguments_before_reading(project, mimic, tmp_path, arguments, message):
    write_file(mimic / "ICUSTAYS.csv", "unreadable")
    with pytest.raises(SepsisError, match=message):
        build(tmp_path / "new.duckdb", **{"mimic": mimic} | arguments)
    assert not (tmp_path / "new.duckdb").exists()


def test_build_ignores_dotenv_file(project, mimic, tmp_path, monkeypatch):
    write_file(tmp_path / ".env", "DBT_TARGET=production\nSEPSIS_PHYSIONET_DIR=elsewhere\n")
    monkeypatch.chdir(tmp_path)
    build("w.duckdb", mimic=mimic)
    with connect("w.duckdb") as connection:
        assert connection.sql("select source from meta.sources").fetchall() == [("mimic",)]
    assert "DBT_TARGET" not in os.environ


def test_build_sets_operator_memory_limit(editable_project, mimic, tmp_path):
    write_file(
        editable_project / "dbt_project/models/outcomes/allowed.sql",
        MIMIC + "select parse_formatted_bytes(current_setting('operator_memory_limit')) as bytes",
    )
    build(tmp_path / "w.duckdb", mimic=mimic, memory_limit="1GB")
    with connect(tmp_path / "w.duckdb") as connection:
        assert connection.sql("from mimic.allowed").fetchall() == [(pytest.approx(2e8, rel=0.01),)]


def test_failed_build_leaves_warehouse_unchanged(db, mimic):
    before = db.read_bytes()
    for row, message in [("211,-1\n", "total failed: .*negative"), ("211\n", "line 5")]:
        write_file(mimic / "CHARTEVENTS.csv", CHART + row)
        with pytest.raises(SepsisError, match=message):
            build(db, mimic=mimic)
        assert (db.read_bytes(), list_siblings(db)) == (before, set())


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
def test_killed_build_or_full_disk_leaves_warehouse_unchanged(project, db, mimic):
    before = db.read_bytes()
    write_file(mimic / "CHARTEVENTS.csv", CHART + "".join(f"211,{n**0.5}\n" for n in range(600_000)))
    arguments = ("build", "--mimic", mimic, "--db", db)

    kill = "import os, sepsis_warehouse.warehouse.dbt_runner as runner\n"
    kill += "runner.ModelProgress.handle_event = lambda _, e:"
    kill += " e.info.name == 'LogModelResult' and os.kill(os.getpid(), 9)"
    assert run_with_project(project, "sepsis", *arguments, before=kill).returncode == -signal.SIGKILL
    assert db.read_bytes() == before

    limit = f"import resource; resource.setrlimit(resource.RLIMIT_FSIZE, ({len(before) + 2**18},) * 2)"
    result = run_with_project(project, "sepsis", *arguments, before=limit)
    assert result.returncode == 1
    assert "File too large" in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert (db.read_bytes(), list_siblings(db)) == (before, set())


def test_locked_warehouse_gives_one_line_error(project, db, mimic):
    message = r"\A\S*mimic\.duckdb is open in another .* Close it there and try again\.\Z"
    with lock_in_subprocess(db):
        with pytest.raises(SepsisError, match=message):
            connect(db)
        with pytest.raises(SepsisError, match=message):
            build(db, mimic=mimic)
        result = run_with_project(project, "dbt", "run", env=os.environ | {"SEPSIS_DB": str(db)})
        assert "is open in another program" in result.stdout
        assert "Traceback" not in result.stdout + result.stderr
    for read_only in (True, False):
        with connect(db, read_only), pytest.raises(SepsisError, match=message):
            build(db, mimic=mimic, options={"cultures": "blood"})
    with (
        FileLock(db.with_name(f".{db.name}.lock")),
        pytest.raises(SepsisError, match="is being built by another program"),
    ):
        build(db, mimic=mimic)


def test_connect_and_build_reject_other_files(db, mimic, tmp_path):
    with pytest.raises(SepsisError, match="There is no warehouse at"):
        connect(tmp_path / "absent.duckdb", read_only=False)
    assert not (tmp_path / "absent.duckdb").exists()
    duckdb.connect(tmp_path / "other.duckdb").close()
    with pytest.raises(SepsisError, match="not a warehouse"):
        connect(tmp_path / "other.duckdb")
    with connect(shutil.copy(db, tmp_path / "newer.duckdb"), read_only=False) as connection:
        connection.execute("update meta.warehouse set format_version = 99")
    for path, message in [
        (write_file(tmp_path / "thesis.doc", "text" * 9000), "not a DuckDB file"),
        (mimic / "ICUSTAYS.csv", "not a DuckDB file"),
        (tmp_path / "newer.duckdb", "another version"),
    ]:
        before = path.read_bytes()
        with pytest.raises(SepsisError, match=message):
            connect(path)
        with pytest.raises(SepsisError, match=message):
            build(path, mimic=mimic)
        assert path.read_bytes() == before


def test_dbt_run_requires_source_and_flags_stale_models(project, db, mimic):
    environment = os.environ | {"SEPSIS_DB": str(db)}
    result = run_with_project(project, "dbt", "run", env=environment)
    assert result.returncode != 0
    assert "Set at least one of SEPSIS_MIMIC_DIR, " in result.stdout

    environment["SEPSIS_MIMIC_DIR"] = str(mimic)
    new_db = db.with_name("eicu.duckdb")
    result = run_with_project(project, "dbt", "run", env=environment | {"SEPSIS_DB": str(new_db)})
    assert "Call it eicu_warehouse.duckdb" in result.stdout and not new_db.exists()

    write_file(mimic / "CHARTEVENTS.csv", CHART + "211,1\n")
    result = run_with_project(project, "dbt", "run", "--select", "total", env=environment)
    assert "built from other raw files or options" in result.stdout
    with pytest.raises(SepsisError, match="built from other raw files or options"):
        connect(db)
    assert build(db, mimic=mimic).built == ["mimic.twice"]
    assert fetch_rows(db, "from mimic.twice") == [(202,)]


def test_parse_options_requires_one_value_per_name():
    assert parse_options(["onset = earlier", "cultures=all"]) == {"onset": "earlier", "cultures": "all"}
    with pytest.raises(SepsisError, match="NAME=VALUE"):
        parse_options(["cultures"])
    with pytest.raises(SepsisError, match="two values"):
        parse_options(["cultures=all", "cultures=blood"])
