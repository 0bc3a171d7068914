"""Reads the manual, so that tests can check its tables and run its examples."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def read_page(page, section=None):
    """The text of a page, or of its level-2 heading `section`."""
    text = (DOCS / page).read_text(encoding="utf-8")
    return text.split(f"\n## {section}\n")[1].split("\n## ")[0] if section else text


def read_table_rows(page, section=None):
    """The cells of every table row."""
    lines = read_page(page, section).splitlines()
    return [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line.startswith("|")]


def read_code_blocks(page, section=None):
    """The language and text of each code block."""
    return re.findall(r"^```(\w+)\n(.*?)^```", read_page(page, section), re.M | re.S)
