"""Paths of the dbt project and the saved queries."""

from pathlib import Path
from typing import Any

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries the project inside the package; a checkout has it at the repository's root.
PROJECT_DIR = _PACKAGE / "project" if (_PACKAGE / "project").is_dir() else _PACKAGE.parents[1]
DICTIONARY_DIR = PROJECT_DIR / "dbt_project" / "dictionary"
MODELS_DIR = PROJECT_DIR / "dbt_project" / "models"
PROFILES_DIR = PROJECT_DIR / "profiles"
QUERIES_DIR = PROJECT_DIR / "sql"


def compute_project_digest() -> str:
    """Changes with the dbt project, its location, or dbt's version."""
    import hashlib
    from importlib.metadata import version

    key = hashlib.sha256(
        ascii([version(name) for name in ("dbt-core", "dbt-adapters", "dbt-duckdb")]).encode()
    )
    for path in [
        PROJECT_DIR / "dbt_project.yml",
        *sorted(PROFILES_DIR.glob("*.yml")),
        *sorted((PROJECT_DIR / "dbt_project").rglob("*.*")),
    ]:
        key.update(ascii(path).encode() + (path.read_bytes() if path.is_file() else b""))
    return key.hexdigest()


def read_project_variables() -> dict[str, Any]:
    """The `vars` of dbt_project.yml, which declare the sources and the options."""
    import yaml

    return yaml.safe_load((PROJECT_DIR / "dbt_project.yml").read_bytes())["vars"]


def set_project_directory(dbt_root: Path) -> None:
    """Read the dictionary and the declared tables from the checkout or package that dbt is running."""
    import yaml

    global DICTIONARY_DIR, MODELS_DIR
    root = yaml.safe_load((dbt_root / "dbt_project.yml").read_bytes())
    if root["name"] != "sepsis_warehouse":
        dbt_root = dbt_root / root.get("packages-install-path", "dbt_packages") / "sepsis_warehouse"
    if dbt_root.resolve() != PROJECT_DIR.resolve():
        DICTIONARY_DIR, MODELS_DIR = (dbt_root / "dbt_project" / name for name in ("dictionary", "models"))
