"""Discrimination, calibration and alert metrics of held-out predictions."""
