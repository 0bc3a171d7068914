"""The `sepsis` command. Each command imports its libraries when it runs, so that help is instant."""

import importlib
import io
import os
import pkgutil
import sys
from typing import Annotated

import typer

import sepsis_warehouse
from sepsis_warehouse.common.errors import SepsisError


def run_app(app: typer.Typer) -> None:
    """Run a command line, turning the user's problems into one message and exit status 1."""
    # A unit or a name that the terminal cannot show must not end the command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app()
    except (SepsisError, OSError) as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(1)


def create_app(description: str | None = None) -> typer.Typer:
    # Rich's tracebacks print local variables, which hold patient data. Its help cuts long options short.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )


def _print_version(is_requested: bool) -> None:
    if is_requested:
        print(f"sepsis-warehouse {sepsis_warehouse.__version__}")
        raise typer.Exit


def _declare_global_options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    pass


def main() -> None:
    # OpenMP, BLAS and Arrow size their pools from this as they are imported.
    if (threads := os.environ.get("SEPSIS_THREADS", "")).isdecimal() and int(threads):
        os.environ["OMP_NUM_THREADS"] = threads
    app = create_app("Sepsis-3 cohorts, features and models. Research software, not a medical device.")
    app.callback()(_declare_global_options)
    for module in pkgutil.iter_modules(__path__):
        if not module.name.startswith("_"):
            app.add_typer(importlib.import_module(f"{__name__}.{module.name}").app)
    run_app(app)
