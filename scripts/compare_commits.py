"""python -m scripts.compare_commits BASE [TARGET] --work DIR --data DIR

Builds the open data, trains and predicts with each commit's own code and locked libraries. Then it compares
every column of every published mart, and the predictions. The exit status is 1 if any differs.
"""

import os
import shutil
import subprocess
import tarfile
from pathlib import Path
from typing import Annotated

import duckdb
import typer

ROOT = Path(__file__).parents[1]
PUBLISHED_SCHEMAS = ["mimic", "eicu", "physionet", "icu"]
KEY_COLUMNS = ["source", "stay_id", "hour"]
COMMANDS = [
    "build --mimic {data}/mimic3-demo --mimic {data}/mimic4-demo --eicu {data}/eicu-demo --db events.duckdb",
    "build --physionet {data}/physionet2019 --db challenge.duckdb",
    "build --physionet {data}/eicu-hourly --db eicu_hourly.duckdb",
    "train --db challenge.duckdb --out run --no-across-hospitals",
    "predict run {data}/eicu-hourly --out eicu_hourly.parquet",
    "predict run --db events.duckdb --source mimic --out mimic.parquet",
    "predict run --db events.duckdb --source eicu --out eicu.parquet",
]

type Checksums = dict[str, dict[str, int]]


def run_commit(revision: str, work: Path, data: Path) -> Path:
    """Return the directory with the commit's outputs, which an earlier call may have completed."""
    commit = subprocess.check_output(["git", "-C", ROOT, "rev-parse", revision], text=True).strip()
    outputs, checkout = work / commit, work / f"{commit}.checkout"
    if outputs.exists():
        return outputs
    shutil.rmtree(checkout, ignore_errors=True)
    with (
        subprocess.Popen(["git", "-C", ROOT, "archive", commit], stdout=subprocess.PIPE) as git,
        tarfile.open(fileobj=git.stdout, mode="r|") as archive,
    ):
        archive.extractall(checkout, filter="data")
    # These variables would select other code or other inputs.
    ignored_prefixes = ("SEPSIS_", "PYTHONPATH", "UV_PROJECT", "VIRTUAL_ENV")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(ignored_prefixes)}
    (pending := checkout / "outputs").mkdir()
    for command in COMMANDS:
        arguments = [word.format(data=data) for word in command.split()]
        launcher = ["uv", "run", "--quiet", "--frozen", "--no-dev", "--project", str(checkout), "sepsis"]
        subprocess.run([*launcher, *arguments], cwd=pending, env=environment, check=True)
    pending.rename(outputs)
    shutil.rmtree(checkout)
    return outputs


def compute_column_checksums(rows: duckdb.DuckDBPyRelation) -> dict[str, int]:
    """Order-independent. Doubles are compared as floats, since a parallel sum varies in its last bits."""
    keys = [name for name in KEY_COLUMNS if name in rows.columns]
    values = [
        f'"{name}"::float' if column_type == "DOUBLE" else f'"{name}"'
        for name, column_type in zip(rows.columns, rows.types, strict=True)
    ]
    [sums] = rows.aggregate(
        ", ".join(f"sum(hash({', '.join([*keys, value])}))" for value in values)
    ).fetchall()
    return dict(zip(rows.columns, sums, strict=True))


def compute_checksums(outputs: Path) -> Checksums:
    checksums = {
        str(path.relative_to(outputs)): compute_column_checksums(duckdb.read_parquet(str(path)))
        for path in [*outputs.glob("*.parquet"), outputs / "run" / "predictions.parquet"]
    }
    for path in outputs.glob("*.duckdb"):
        with duckdb.connect(path, read_only=True) as connection:
            relations = connection.execute(
                "select table_schema || '.' || table_name from information_schema.tables"
                " where table_schema in ?",
                [PUBLISHED_SCHEMAS],
            ).fetchall()
            for (relation,) in relations:
                checksums[f"{path.name} {relation}"] = compute_column_checksums(connection.table(relation))
    return checksums


def find_differences(base: Checksums, target: Checksums) -> dict[str, list[str]]:
    """For each relation, the columns that differ or that only one side has."""
    differences = {
        relation: sorted(dict(base.get(relation, {}).items() ^ target.get(relation, {}).items()))
        for relation in sorted(base | target)
    }
    return {relation: columns for relation, columns in differences.items() if columns}


def main(
    base: str,
    work: Annotated[Path, typer.Option(help="A scratch directory. Each commit's outputs are kept there.")],
    data: Annotated[Path, typer.Option(help="A directory with physionet2019, eicu-hourly and the demos.")],
    target: Annotated[str, typer.Argument()] = "HEAD",
) -> None:
    """Compare the marts and predictions of two commits."""
    checksums = [
        compute_checksums(run_commit(name, work.resolve(), data.resolve())) for name in (base, target)
    ]
    differences = find_differences(*checksums)
    for relation, columns in differences.items():
        print(f"{relation}: {', '.join(columns)}")
    print(f"{len(differences)} of {len(checksums[0] | checksums[1])} relations differ.")
    raise typer.Exit(bool(differences))


if __name__ == "__main__":
    typer.run(main)
