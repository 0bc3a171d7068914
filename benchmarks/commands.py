"""python -m benchmarks.commands --work DIR --data DIR [COMMAND]..."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from benchmarks.inputs import Inputs, make_copies
from benchmarks.measuring import measure_command, run_in_subprocess
from sepsis_warehouse.cli import create_app, run_app
from sepsis_warehouse.common.errors import SepsisError

MIMIC_COPIES = 100
EXTRACT_STAYS = {"small": 300, "large": 20_000}
# In the order in which each makes what the later ones need.
COMMANDS = {
    "build": "build --mimic {mimic} --physionet {physionet} --db {db}",
    "build again": "build --mimic {mimic} --physionet {physionet} --db {db}",
    "build with an option": "build --mimic {mimic} --db {db} --set sofa_baseline=first",
    "codes": "codes {extract}",
    "build an extract": "build --site {extract} --db {out}/extract.duckdb",
    "query": "query table_one --db {db}",
    "export": "query 'from mimic.sofa_hourly' --db {db} --out {out}/sofa.parquet",
    "lineage": "lineage mimic.sepsis3.onset_hour --db {db}",
    "cohort": "cohort --db {db} --out {out}/study --where is_sepsis --by is_septic_shock",
    "train": "train --db {db} --out {run}",
    "train own": "train --db {db} --out {out}/own --recipe {out}/own.py:model --features *_last",
    "compare": "compare {run} {out}/own --out {out}/compared.html",
    "predict": "predict {run} {physionet} --out {out}/predictions.parquet",
    "predict latest": "predict {run} {physionet} --latest --out {out}/latest.csv",
    "predict a warehouse": "predict {run} --db {db} --source mimic --out {out}/mimic.parquet",
    "explain": "explain {run} --db {db} --stay p000009",
    "explain a file": "explain {run} {stay}",
    "report": "report {run} --db {db}",
    "validate": "validate {run} --db {db} --source mimic --out {out}/validation",
    "adapt": "adapt {run} --db {db} --source mimic --alert-share 0.1 --out {out}/adapted",
    "study bayestack": "study bayestack --quick --db {db} --out {out}/bayestack",
    "study early-prediction": "study early-prediction --quick --db {db} --out {out}/early-prediction",
    "spark export": "spark export {out}/spark --mimic {mimic} --physionet {physionet}",
}
OWN_MODEL = """from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

model = make_pipeline(StandardScaler(), LogisticRegression())
"""

app = create_app()


def prepare_inputs(size: str, inputs: Inputs) -> dict[str, Path]:
    """The small input is the demo's synthetic patients. Both extracts are synthetic too."""
    from sepsis_warehouse.synthetic.extract import CODES, write_extract

    out = inputs.work / size
    if size == "small":
        mimic, physionet = (inputs.work / "demo" / "raw" / name for name in ("mimic", "physionet"))
    else:
        make_copies("mimic4", MIMIC_COPIES, inputs)
        mimic, physionet = inputs.copies("mimic4", MIMIC_COPIES), inputs.challenge
    if not (out / "own.py").exists():
        write_extract(out / "extract", EXTRACT_STAYS[size])
        rows = [f"{code},{name.removeprefix('is_')},{unit or ''}," for name, (code, unit, _) in CODES.items()]
        rows += ["Tazobac,piperacillin,,drug", "Blutkultur,blood culture,,specimen"]
        (out / "extract" / "codes.csv").write_text("\n".join(["code,variable,unit,kind", *rows]), "utf-8")
        (out / "own.py").write_text(OWN_MODEL, "utf-8")
    made = {"db": out / "w.duckdb", "run": out / "run", "extract": out / "extract", "out": out}
    return made | {"mimic": mimic, "physionet": physionet, "stay": next(physionet.rglob("p000009.psv"))}


@app.command()
def main(
    work: Annotated[Path, typer.Option(help="A scratch directory. Copies in it are reused.")],
    data: Annotated[Path, typer.Option(help="A directory with the challenge's data and the MIMIC-IV demo.")],
    names: Annotated[
        list[str] | None, typer.Argument(help="By default all. Named ones use an earlier run's files.")
    ] = None,
) -> None:
    """Time each `sepsis` command as a user runs it, start-up included, on a small and a large input."""
    if unknown := set(names or ()).difference(COMMANDS):
        raise SepsisError(f"There is no command {min(unknown)}. Choose from: {', '.join(COMMANDS)}.")
    inputs = Inputs(work.resolve(), data.resolve())
    if not names:
        for size in EXTRACT_STAYS:
            inputs.clear_path(size)
        print(f"{'demo':<32}{measure_command('demo', '--out', inputs.clear_path('demo'))}", flush=True)
    for size in EXTRACT_STAYS:
        paths = run_in_subprocess(prepare_inputs, size, inputs)
        for name in names or COMMANDS:
            measured = measure_command(*(word.format(**paths) for word in shlex.split(COMMANDS[name])))
            print(f"{size:<8}{name:<24}{measured}", flush=True)


if __name__ == "__main__":
    run_app(app)
