"""Reads new patients' records and writes their predictions."""
