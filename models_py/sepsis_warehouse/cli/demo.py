import shlex
from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import Seed
from sepsis_warehouse.cli._summary import print_summary

app = typer.Typer()


@app.command("demo")
def demo_command(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Output directory.")] = Path("sepsis-demo"),
    seed: Seed = 0,
) -> None:
    """Build, describe, train and report on synthetic patients, offline, in about a minute."""
    from sepsis_warehouse.demo import run_demo

    demo = run_demo(out, seed=seed)
    print_summary(demo.run)
    db, run = ["--db", demo.db], demo.run.path
    suggestions = [
        ["query", "attrition", *db],
        ["query", "select * from mimic.sepsis3 limit 5", *db],
        ["cohort", "--where", "is_first_stay", "--by", "is_sepsis", "--out", out / "my-study", *db],
        ["explain", run, "--stay", demo.stay_id, *db],
        ["predict", run, demo.physionet_dir, "--out", out / "predictions"],
    ]
    print(f"\nOpen the report: {demo.report}\nOpen the cohort study: {demo.study.page}")
    print("\nThen try (after `uv run`, in a checkout):")
    for arguments in suggestions:
        print(f"  sepsis {shlex.join(map(str, arguments))}")
