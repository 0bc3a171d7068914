models:
  - name: int_coverage_gaps
    description: One row per hospital, care unit or period that has significantly too few records of one type.
  - name: int_expected_records
    description: One row per stay and record type that it is expected to have, as the trials of the coverage tests.
  - name: int_stay_records
    description: One row per stay and record type that it has, with the time of the first record.
  - name: int_stay_strata
    description: One row per ICU stay, with the hospital, care unit and month in which its coverage is tested.
  - name: int_uncovered_stays
    description: One row per stay and record type for which a coverage gap affects it.
