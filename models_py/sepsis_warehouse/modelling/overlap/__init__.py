"""Finds, in another warehouse, the patients that a run was trained or adapted on."""
