"""Suggests the variable of an event code, only if the dictionary explains every word of the code."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence

import pyarrow as pa

from sepsis_warehouse.ingest.dictionary import Tables
from sepsis_warehouse.ingest.extract.code_map import get_known_variables
from sepsis_warehouse.ingest.units import Unit, UnitCatalog, normalize_unit

Words = frozenset[str]

_TRAILING_BRACKETS = re.compile(r"(.+?)\s*[(\[]([^()\[\]]+)[)\]]")


def split_words(text: str) -> Words:
    """The words of `text` without case or accents. A LOINC code is one word."""
    letters = (each for each in unicodedata.normalize("NFKD", text) if not unicodedata.combining(each))
    return frozenset(re.findall(r"\b\d+-\d\b|[^\W_]+", "".join(letters).casefold()))


class VariableSuggester:
    def __init__(self, dictionary: Tables) -> None:
        self._catalog = UnitCatalog(dictionary)
        self._unit_spellings = {spelling for spelling, _ in self._catalog.spellings}
        self._names = {variable: {split_words(variable)} for variable in get_known_variables(dictionary)}
        for row in dictionary["variable_names"].to_pylist():
            self._names.setdefault(row["variable"], set()).add(split_words(row["name"]))
        self._kinds, self._median_ranges = {}, {}
        for row in dictionary["variables"].to_pylist():
            # A label such as "Urea nitrogen (BUN)" holds two names.
            names = filter(None, (*row["label"].split("("), row["challenge_column"]))
            self._names[row["variable"]].update(map(split_words, names))
            self._kinds[row["variable"]] = row["kind"]
            self._median_ranges[row["variable"]] = (row["lowest"], row["highest"])
        for row in dictionary["unit_evidence"].to_pylist():
            self._median_ranges[row["variable"]] = (row["usual_lowest"], row["usual_highest"])
        self._qualifiers: dict[str | None, set[Words]] = defaultdict(set)
        for row in dictionary["variable_qualifiers"].to_pylist():
            for target in row["applies_to"].split():
                self._qualifiers[target].add(split_words(row["qualifier"]))

    def suggest_variable(self, code: str, units: Sequence[str], median: float | None) -> str | None:
        """The variable that fits the code's words, `units` and `median`, if exactly one does."""
        interpretations = [(split_words(code), list(units))]
        # "Creatinine (µmol/L)" is the code "Creatinine" with one more unit.
        if (match := _TRAILING_BRACKETS.fullmatch(code)) and normalize_unit(match[2]) in self._unit_spellings:
            interpretations.append((split_words(match[1]), [*units, match[2]]))
        candidates = {
            variable
            for words, written_units in interpretations
            for variable in self._names
            if self._has_matching_name(variable, words)
            and self._has_matching_values(variable, written_units, median)
        }
        return candidates.pop() if len(candidates) == 1 else None

    def _has_matching_name(self, variable: str, words: Words) -> bool:
        names = [name for name in self._names[variable] if name <= words]
        if not names or self._kinds.get(variable) == "context":
            return False
        qualifiers = (
            each for key in ("all", self._kinds.get(variable), variable) for each in self._qualifiers[key]
        )
        return not words.difference(*names, *(each for each in qualifiers if each <= words))

    def _has_matching_values(self, variable: str, written_units: Sequence[str], median: float | None) -> bool:
        known_units = self._catalog.units.get(variable)
        units = [self._catalog.find_unit(variable, text) for text in written_units if known_units]
        if None in units:
            return False
        if variable in ("ventilated", "intubated"):
            return median is None or 0 <= median <= 1
        if variable not in self._median_ranges:
            return True
        lowest, highest = self._median_ranges[variable]
        possible_units = units or known_units or [Unit(variable, "", 0, 1)]
        return median is not None and any(
            unit and lowest <= unit.convert_values(pa.chunked_array([[float(median)]]))[0].as_py() <= highest
            for unit in possible_units
        )
