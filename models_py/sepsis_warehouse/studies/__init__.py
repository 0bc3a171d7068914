"""Replications of published studies, one package each.

Each has `study.py` (`run_study`), `protocol.py` (constants and sizes), `tables.py`, `results.py`, `page.py`
with `report.html`, and the paper's values in `published/`.
"""
