"""What the jobs run on. Derived inputs are made once, in the work directory."""

import shutil
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Inputs:
    """`data` has the directories physionet2019, mimic3-demo, mimic4-demo and eicu-demo."""

    work: Path
    data: Path

    @property
    def challenge(self) -> Path:
        return self.data / "physionet2019"

    @property
    def warehouse(self) -> Path:
        return self.work / "physionet2019.duckdb"

    @property
    def run(self) -> Path:
        return self.work / "run"

    def demo(self, release: str) -> Path:
        return self.data / f"{release}-demo"

    def copies(self, release: str, count: int) -> Path:
        return self.work / f"{release}-{count}"

    def sample_files(self, count: int) -> list[Path]:
        """So many of the challenge's files, from both hospitals."""
        files = sorted(self.challenge.rglob("*.psv"))
        return files[:: max(len(files) // count, 1)][:count]

    def clear_path(self, name: str) -> Path:
        """A path in the work directory with nothing at it."""
        shutil.rmtree(self.work / name, ignore_errors=True)
        (self.work / name).unlink(missing_ok=True)
        return self.work / name


def get_source_flag(release: str) -> str:
    return "--" + release.rstrip("34")


def make_copies(release: str, count: int, inputs: Inputs) -> None:
    from benchmarks.copies import write_copies

    if not inputs.copies(release, count).exists():
        unfinished = inputs.clear_path("unfinished")
        write_copies(release, inputs.demo(release), count, unfinished)
        unfinished.rename(inputs.copies(release, count))


def make_warehouse(inputs: Inputs) -> None:
    from sepsis_warehouse import build

    build(inputs.warehouse, physionet=inputs.challenge, show=lambda _: None)


def make_run(inputs: Inputs) -> None:
    from sepsis_warehouse import train

    make_warehouse(inputs)
    if not inputs.run.exists():
        train(inputs.run, inputs.warehouse, across_hospitals=False)
