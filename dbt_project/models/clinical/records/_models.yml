models:
  - name: int_charted_texts
    description: One row per variable and charted text, with its meaning in the dictionary.
  - name: int_comorbidities
    description: One row per hospital admission and Elixhauser group, with its van Walraven points.
  - name: int_event_versions
    description: One row per stay and version of an event, with the hours in which that version is current.
  - name: int_events
    description: One row per raw value or note, converted to its variable's unit, with the reason if it is dropped.
  - name: int_item_rules
    description: One row per source and code, with its variable, plausible range and unit conversions.
  - name: int_missing_components
    description: One row per source and input of SOFA that none of its stays has, for data_quality.
  - name: int_rule_findings
    description: One row per record and action that a clinical rule took on it, for data_quality.
  - name: int_stay_completeness
    description: One row per ICU stay, with the missing record types that prevent a label.
  - name: int_stay_events
    description: One row per stay and event in its last revision, for labels and outcomes.
  - name: int_stay_hours
    description: One row per stay and hour from -23 to its last, as the grid for rolling windows.
  - name: int_stays
    description: One row per ICU stay, with the end time and last hour that the clinical rules use.
  - name: int_text_counts
    description: One row per source, variable and charted text that a rule reads, with its count.
  - name: int_unknown_values
    description: One row per source and value that is not in the dictionary, with its treatment and count, for data_quality.
