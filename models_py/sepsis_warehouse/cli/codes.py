from pathlib import Path
from typing import Annotated

import typer

from sepsis_warehouse.cli._options import Dictionary

app = typer.Typer()


@app.command("codes")
def run_codes(
    directory: Annotated[
        Path, typer.Argument(metavar="DIR", help="The directory of a hospital's own extract.")
    ],
    dictionary: Dictionary = None,
) -> None:
    """Draft DIR/codes.csv, which says what an extract's codes mean."""
    from sepsis_warehouse.codes.drafting import draft_codes

    rows = draft_codes(directory, dictionary=dictionary)
    events = rows[(rows["kind"] == "event") & rows["code"].notna()]
    unmapped = events[events["variable"].isna()]
    print(
        f"{directory / 'codes.csv'} lists {len(events):,} event codes. {len(unmapped):,} are not mapped yet, "
        f"and {unmapped['suggested_variable'].count():,} of those have a suggestion."
    )
    print("Copy each right suggestion into the column `variable`, fill in the rest, and check the units.")
    if undecided_count := (rows["drug_category"] == "undecided").sum():
        print(
            f"{undecided_count:,} of {rows['drug_category'].count():,} drug names are undecided, and are "
            "listed first among the drugs. Set the `variable` of each to its generic name, or to `other` if "
            "it is neither an antibacterial nor a vasopressor."
        )
