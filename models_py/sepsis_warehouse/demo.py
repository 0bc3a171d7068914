"""Runs the complete pipeline on synthetic patients, offline."""

from dataclasses import dataclass
from itertools import count
from pathlib import Path

from sepsis_warehouse.cohort import CohortStudy, describe_cohort
from sepsis_warehouse.common.errors import SepsisError
from sepsis_warehouse.common.progress import step
from sepsis_warehouse.explain import select_example_stays
from sepsis_warehouse.report import write_report
from sepsis_warehouse.runs import Run
from sepsis_warehouse.synthetic import generate
from sepsis_warehouse.train import train
from sepsis_warehouse.warehouse import build, connect

# Close to a real ICU's incidence. At a higher rate, alerting on every new patient has positive utility.
SEPSIS_RATE = 0.06


@dataclass(frozen=True)
class DemoResult:
    """Outputs of `run_demo`. `stay_id` is a test stay with an alert, as an example for `sepsis explain`."""

    physionet_dir: Path
    db: Path
    run: Run
    report: Path
    stay_id: str
    study: CohortStudy


def run_demo(out: str | Path = "sepsis-demo", *, seed: int = 0) -> DemoResult:
    """Generate raw files, build a warehouse, describe a cohort, and train and report a model, all in `out`.

    A repeated call writes to new, numbered study and run directories.
    """
    out = Path(out)
    db = out / "warehouse.duckdb"
    if db.exists():
        with connect(db) as connection:
            if connection.execute("select 1 from meta.sources where not is_synthetic").fetchall():
                raise SepsisError(
                    f"{db} contains real data, which the demo would replace. Choose another output directory."
                )

    with step("Writing synthetic patients"):
        data = generate(out / "raw", sepsis_share=SEPSIS_RATE, seed=seed)
    build(db, mimic=data.mimic_dir, physionet=data.physionet_dir)
    adults_with_sepsis = ["age_years >= 18", "is_sepsis"]
    study = describe_cohort(
        _find_unused_path(out, "study"), db, where=adults_with_sepsis, by="is_septic_shock"
    )
    run = train(_find_unused_path(out, "run"), db, source="physionet", seed=seed)

    stays = select_example_stays(run)
    report = write_report(run, db, stays=stays, quick=True)
    return DemoResult(data.physionet_dir, db, run, report, stays[0], study)


def _find_unused_path(out: Path, name: str) -> Path:
    paths = (out / (name if number == 1 else f"{name}-{number}") for number in count(1))
    return next(path for path in paths if not path.exists())
