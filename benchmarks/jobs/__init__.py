"""Each module has `JOBS`: our sides, the baseline and the check that they agree."""
