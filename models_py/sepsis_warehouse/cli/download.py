import shlex
from pathlib import Path
from typing import Annotated

import typer

app = typer.Typer()


@app.command("download")
def download_command(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="physionet2019, mimic3-demo, mimic4-demo or eicu-demo.")
    ],
    directory: Annotated[Path, typer.Argument(metavar="DIR", help="Output directory.")],
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="A server that replaces the publisher's.")
    ] = None,
) -> None:
    """Download and verify an open data set, or resume its download."""
    from sepsis_warehouse.download import download

    dataset = download(name, directory, mirror=mirror)
    print(f"Licence: {dataset.licence}")
    print(f"Cite: {dataset.citation}")
    print(f"Next: sepsis build --{dataset.source} {shlex.quote(str(directory))}")
