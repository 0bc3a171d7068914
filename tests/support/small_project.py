"""The dbt project's macros and profile with a few small models, and MIMIC files to match."""

import shutil
import subprocess
import sys
from pathlib import Path

from tests.support.raw_files import write_file

ROOT = Path(__file__).parents[2]
PATHS = {
    "PROJECT_DIR": "",
    "DICTIONARY_DIR": "dbt_project/dictionary",
    "MODELS_DIR": "dbt_project/models",
    "PROFILES_DIR": "profiles",
}
MACROS = (
    "options",
    "sources",
    *(f"warehouse/{name}" for name in ("hooks", "materializations", "naming", "publishing")),
)
SOURCES = """
sources:
  - name: {release}
    schema: raw_{release}
    tables:
      - name: icustays
        config: {{meta: {{is_stays: true, unique_key: {stay}, stay_span: [{stay}, intime, outtime]}}}}
        columns:
          - {{name: {stay}, data_type: bigint}}
          - {{name: intime, data_type: timestamp}}
          - {{name: outtime, data_type: timestamp}}
      - name: chartevents
        config: {{meta: {{item_column: itemid}}}}
        columns:
          - {{name: itemid, data_type: integer}}
          - {{name: valuenum, data_type: double}}
          - {{name: error, data_type: integer, config: {{meta: {{optional: true}}}}}}
      - name: diagnoses_icd
        config:
          meta:
            optional: true
            refuse: ["select 'is short.' from raw_{release}.diagnoses_icd where length(icd9_code) < 4"]
        columns: [{{name: icd9_code, data_type: varchar}}]
"""
MIMIC = "{{ config(schema='mimic') }}"
FILES = {
    "dictionary/items.csv": "release,source_table,item_id\nmimic3,chartevents,211\nmimic4,chartevents,618\n",
    "models/staging/mimic3/_sources.yml": SOURCES.format(release="mimic3", stay="icustay_id"),
    "models/staging/mimic4/_sources.yml": SOURCES.format(release="mimic4", stay="stay_id"),
    "macros/small.sql": "{% macro raw(table) %}"
    "{% for entry in get_loaded_sources(has_events=true) if entry.schema == 'mimic' %}"
    "{% set relation = source(entry.name, table) %}{{ relation if loop.first }}{% endfor %}{% endmacro %}"
    "{% macro hours() %}"
    "{{ resolve_options(get_loaded_sources(has_events=true)[0]).hours_after_suspicion }}{% endmacro %}",
    "models/staging/stg_chart.sql": "select valuenum from {{ raw('chartevents') }}",
    "models/core/core_stays.sql": "select #1 as icustay_id from {{ raw('icustays') }}",
    "models/outcomes/stays.sql": MIMIC + "select * from {{ ref('core_stays') }}",
    "models/outcomes/total.sql": MIMIC + "select sum(valuenum) + {{ hours() }} as total,"
    " case when min(valuenum) < 0 then error('negative') end as error_check from {{ ref('stg_chart') }}",
    "models/outcomes/twice.sql": MIMIC + "select 2 * total as twice from {{ ref('total') }}",
    "models/features/hourly_files/settings.sql": "{{ config(schema='physionet') }}select count(*) as hours,"
    " current_setting('threads') as threads,"
    " current_setting('memory_limit') as memory_limit from {{ source('physionet', 'records') }}",
}
STAYS = "icustay_id,intime,outtime\n1,2130-01-01 10:00:00,2130-01-03 10:00:00\n2,2131-01-01 10:00:00,\n"
CHART = "itemid,valuenum\n211,70\n618,20\n211,6\n"


def write_project(directory):
    copied = [f"dbt_project/macros/{name}.sql" for name in MACROS]
    for name in [
        *copied,
        "dbt_project.yml",
        "profiles/profiles.yml",
        *(f"dbt_project/models/staging/{name}/_sources.yml" for name in ("physionet", "eicu", "site")),
    ]:
        write_file(directory / name, (ROOT / name).read_bytes())
    shutil.copy(directory / "profiles/profiles.yml", directory)
    for name, text in FILES.items():
        write_file(directory / "dbt_project" / name, text)
    return directory


def write_mimic(directory):
    write_file(directory / "ICUSTAYS.csv", STAYS)
    write_file(directory / "CHARTEVENTS.csv", CHART)
    return directory


def run_with_project(project, program, *arguments, before="", **options):
    """Run `sepsis` or `dbt` in a process of its own, after the statements `before`."""
    code = "import pathlib, sepsis_warehouse.common.resources as resources\n"
    code += "".join(
        f"resources.{name} = pathlib.Path({str(project / path)!r})\n" for name, path in PATHS.items()
    )
    entry = {"sepsis": "sepsis_warehouse.cli import main", "dbt": "dbt.cli.main import cli as main"}[program]
    command = [sys.executable, "-c", f"{code}{before}\nfrom {entry}\nmain()", *map(str, arguments)]
    return subprocess.run(command, cwd=project, capture_output=True, text=True, check=False, **options)
