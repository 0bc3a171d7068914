"""Drafts the codes.csv of an extract, for `sepsis codes`."""
