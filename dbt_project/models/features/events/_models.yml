models:
  - name: int_event_candidates
    description: One row per cohort stay and episode rule, with the label and onset that a model trains on.
  - name: int_known_events
    description: One row per stay and version of an event that was stored during the stay, which is all that features may read.
  - name: int_known_gases
    description: One row per stay, blood gas, variable and version, as it was known in each hour.
  - name: int_known_gcs
    description: One row per stay and version of a Glasgow Coma Scale assessment, as it was known in each hour.
  - name: int_known_hours
    description: One row per stay and hour with a stored measurement, with each variable's latest value.
  - name: int_known_pressor_hours
    description: One row per stay and hour, with the cardiovascular SOFA points of the infusions that were stored by then.
  - name: int_known_sofa
    description: One row per stay and ICU hour, with SOFA from only the records that were stored by then.
  - name: int_known_urine_hours
    description: One row per stay and hour in which urine output was stored, with its volume and the time that it covers.
