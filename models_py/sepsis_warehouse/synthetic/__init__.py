"""Synthetic ICU patients in MIMIC-III and PhysioNet 2019 formats, with known sepsis onsets."""

from sepsis_warehouse.synthetic.generator import SyntheticData, generate

__all__ = ["SyntheticData", "generate"]
