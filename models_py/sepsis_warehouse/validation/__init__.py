"""External validation, recalibration and comparison of saved runs."""
