import csv
import gzip
import shutil
import subprocess
import sys

import duckdb
import pandas as pd
import pytest

from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.query import export_query, run_query
from sepsis_warehouse.warehouse import connect
from sepsis_warehouse.warehouse.migrations import migrate_warehouse


@pytest.fixture
def db(tmp_path):
    path = tmp_path / "it's mimic.duckdb"
    with duckdb.connect(path) as connection:
        migrate_warehouse(connection)
        connection.execute("create schema mimic; create table mimic.stays as from range(5) as r (stay_id)")
        connection.execute("insert into meta.sources (source, is_synthetic) values ('mimic', true)")
    return path


def run_cli(*arguments):
    command = [sys.executable, "-c", "from sepsis_warehouse.cli import main; main()", "query"]
    return subprocess.run([*command, *map(str, arguments)], capture_output=True, text=True)


def test_run_query_binds_parameters_as_values(db):
    text = "'; drop table mimic.stays; --"
    rows = run_query(db, "select $text as text from mimic.stays where stay_id < $n", {"text": text, "n": "2"})
    assert rows.text.tolist() == [text, text]


def test_sql_file_declares_defaults(db, tmp_path):
    file = tmp_path / "my question.sql"
    file.write_bytes(b"\xef\xbb\xbf-- $n = 3: how many\r\nfrom mimic.stays limit $n; -- done\r\n")
    assert len(run_query(db, str(file))) == 3
    assert len(run_query(db, str(file), {"n": 1})) == 1


@pytest.mark.parametrize(
    ("query", "params", "message"),
    [
        ("atrition", {}, "Did you mean attrition"),
        ("absent.sql", {}, "no file absent.sql"),
        ("", {}, "one statement, not 0"),
        ("select $n", {}, "needs .* --param n=VALUE"),
        ("select $n", {"m": 1}, "no parameter 'm'. It takes: n"),
        ("select nope from mimic.stays", {}, "nope"),
        ("challenge_summary", {}, "no physionet tables. Add them with `sepsis build --physionet"),
        ("selct 1", {}, "syntax error"),
        ("from mimic.stays where stay_id = $n", {"n": "two"}, "two"),
    ],
)
def test_run_query_reports_user_errors(db, query, params, message):
    with pytest.raises(SepsisError, match=message):
        run_query(db, query, params)


@pytest.mark.parametrize(
    "query",
    [
        "delete from mimic.stays",
        "select 1; drop table mimic.stays",
        "copy mimic.stays to '{directory}/copy.csv'",
        "explain analyze copy mimic.stays to '{directory}/copy.csv'",
        "explain analyze delete from mimic.stays",
        "attach '{directory}/other.duckdb'",
        "set enable_external_access = true",
        "from read_text('{directory}/notes.txt')",
    ],
)
def test_sandbox_blocks_writes_and_file_access(db, tmp_path, query):
    (tmp_path / "notes.txt").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(SepsisError):
        run_query(db, query.format(directory=tmp_path))
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_sandbox_leaves_callers_connection_unrestricted(db, tmp_path):
    with connect(db) as mine:
        assert len(run_query(db, "describe mimic.stays")) == 1
        mine.sql("from mimic.stays").write_csv(str(tmp_path / "stays.csv"))
    assert len(pd.read_csv(tmp_path / "stays.csv")) == 5


def test_csv_escapes_formulas_and_keeps_numbers(db, tmp_path):
    query = """
        select '=1+1' as "=a", ' @b' as b, '-2+3' as c, '-2' as d, -2.5 as e, null as f, 'µ,"' as g, [1] as g
    """
    export_query(db, query, out=tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8", newline="") as file:
        assert list(csv.reader(file)) == [
            ["'=a", "b", "c", "d", "e", "f", "g", "g"],
            ["'=1+1", "' @b", "'-2+3", "-2", "-2.5", "", 'µ,"', "[1]"],
        ]


@pytest.mark.parametrize(("name", "read"), [("out.csv", pd.read_csv), ("out.parquet", pd.read_parquet)])
def test_export_query_writes_every_row_in_order(db, tmp_path, name, read):
    export_query(db, "select n from range(300000) as r (n) order by n desc", out=tmp_path / name)
    assert read(tmp_path / name).n.tolist() == list(range(299_999, -1, -1))


@pytest.mark.parametrize("name", ["out.csv", "out.parquet"])
def test_failed_export_keeps_existing_file(db, tmp_path, name):
    (tmp_path / name).write_text("earlier")
    query = "select case when n < 900000 then n else error('late') end from range(1000000) as r (n)"
    with pytest.raises(SepsisError, match="late"):
        export_query(db, query, out=tmp_path / name)
    assert (tmp_path / name).read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {db, tmp_path / name}


def test_export_query_never_overwrites_warehouse(db, tmp_path):
    link, other = tmp_path / "link.csv", shutil.copy(db, tmp_path / "other.duckdb")
    link.symlink_to(db)
    for out in (db, link, other, f"{db}.wal"):
        with pytest.raises(SepsisError, match="will not be overwritten"):
            export_query(db, "select 1", out=out, format="csv")
    assert len(run_query(db, "from mimic.stays")) == 5


def test_table_format_truncates_with_note(db):
    query = "select n, $text as text from range(10000000000) as r (n)"
    result = run_cli(query, "--db", db, "--max-rows", 2, "--param", "text=a=\x1b[2J")
    assert result.stdout.splitlines() == ["n  text", "-  ---------", r"0  a=\x1b[2J", r"1  a=\x1b[2J"]
    assert "first 2 rows" in result.stderr and "Synthetic data (mimic)" in result.stderr


def test_cli_lists_queries_without_warehouse():
    result = run_cli()
    assert result.returncode == 0
    assert "why_septic" in result.stdout and "--param stay_id" in result.stdout


@pytest.mark.parametrize(("name", "format"), [("a.csv.gz", None), ("a.CSV.GZ", "csv"), ("a.gz", "csv")])
def test_export_query_compresses_gz(db, name, format, tmp_path):
    export_query(db, "select 7 as n", out=tmp_path / name, format=format)
    assert gzip.decompress((tmp_path / name).read_bytes()) == b'"n"\n7\n'


@pytest.mark.parametrize(
    ("name", "format"), [("a.parquet", "csv"), ("a.gz", "parquet"), ("a.parquet.gz", None)]
)
def test_export_query_rejects_extension_of_other_format(db, name, format, tmp_path):
    with pytest.raises(SepsisError, match="misleading name"):
        export_query(db, "select 7", out=tmp_path / name, format=format)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16"])
def test_sql_file_is_read_in_windows_encodings(db, encoding, tmp_path):
    (tmp_path / "a.sql").write_bytes("-- $n = 2: how many\r\nselect $n || ' µg' as dose".encode(encoding))
    assert run_query(db, str(tmp_path / "a.sql"))["dose"].tolist() == ["2 µg"]


def test_run_query_applies_thread_limit(db, monkeypatch):
    monkeypatch.setenv("SEPSIS_THREADS", "3")
    assert run_query(db, "select current_setting('threads') as n")["n"].tolist() == [3]
