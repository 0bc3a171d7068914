import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from sepsis_warehouse.query import run_query
from sepsis_warehouse.synthetic.extract import write_extract
from tests.support.pages import read_code_blocks


@pytest.mark.slow
def test_guide_commands_recover_the_simulated_onsets_and_validate_a_model(tmp_path):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, text in read_code_blocks("own-extract.md"):
        if language == "csv":
            (tmp_path / "export/codes.csv").write_text(text, encoding="utf-8")
        else:
            process = subprocess.run(
                ["bash", "-ec", text], cwd=tmp_path, env=environment, capture_output=True, text=True
            )
            assert process.returncode == 0, process.stderr

    expected = write_extract(tmp_path / "again").set_index("stay_id")
    labels = run_query(tmp_path / "ward.duckdb", "from site.sepsis3").set_index("stay_id")
    assert labels["onset_hour"].dropna().to_dict() == expected["onset_hour"].dropna().to_dict()
    assert labels["is_sepsis"].count() == len(expected)
    assert json.loads((tmp_path / "checked/manifest.json").read_bytes())["data"]["release"] == "site"
    assert "synthetic" in (tmp_path / "checked/report.html").read_text(encoding="utf-8").lower()
