from copy import deepcopy
from dataclasses import replace

import pytest

from sepsis_warehouse.cli._summary import print_summary
from sepsis_warehouse.runs.label_definitions import describe_label_difference

pytestmark = pytest.mark.slow


def test_label_difference_names_only_differing_options(mimic_run):
    data = mimic_run.manifest["data"]
    assert describe_label_difference(mimic_run.trained_on, data) is None
    other = data | {"sepsis3_options": data["sepsis3_options"] | {"cultures": "blood", "added_later": "1"}}
    notes = describe_label_difference(mimic_run.trained_on, other)
    assert notes.endswith("with cultures=clinical, and this data has cultures=blood.")


def test_definition_note_reports_suspicion_without_cultures(mimic_run, capsys):
    assert mimic_run.definition_note is None
    manifest = deepcopy(mimic_run.manifest)
    manifest["data"]["sepsis3_options"]["cultures"] = "none"
    run = replace(mimic_run, manifest=manifest)
    print_summary(run)
    assert (
        "For training on mimic, suspicion of infection rests on antibiotics alone" in capsys.readouterr().out
    )
