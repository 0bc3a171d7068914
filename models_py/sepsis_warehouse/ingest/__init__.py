"""Finds, reads and checks raw files and the dictionary.

`registry` lists the sources. `hourly`, `event_tables` and `extract` each open one kind of source, through the
file readers in `readers`. Typing and checks are the queries in `sql/`.
"""
