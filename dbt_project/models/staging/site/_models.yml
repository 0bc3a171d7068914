models:
  - name: stg_site_checked_values
    description: One row per volume or input of SOFA or shock in an extract, with the result of its checks.
  - name: stg_site_cultures
    description: One row per culture in an extract, for core_cultures.
  - name: stg_site_diagnoses
    description: No rows, since an extract has no diagnoses, with the columns that core_diagnoses needs.
  - name: stg_site_events
    description: One row per version of a value in an extract, for core_events.
  - name: stg_site_fluids
    description: One row per intake or output volume in an extract, for core_fluids.
  - name: stg_site_input_rows
    description: One row per table of an extract, action and reason, with the count of input rows.
  - name: stg_site_medication_rows
    description: One row per row of an extract's medications, with its patient and times resolved.
  - name: stg_site_medications
    description: One row per distinct medication in an extract, for core_medications.
  - name: stg_site_patients
    description: One row per patient id in any table of an extract, with the ICU patient that it matches.
  - name: stg_site_reading_checks
    description: One row per input of SOFA or shock in an extract, with whether its unit or time is unresolved.
  - name: stg_site_stay_rows
    description: One row per row of an extract's stays, with its times resolved and transfers linked.
  - name: stg_site_stays
    description: One row per ICU stay of an extract, with transfers merged, for core_stays.
  - name: stg_site_values
    description: One row per row of an extract's events, with its patient, times and number resolved.
  - name: stg_site_volume_checks
    description: One row per volume in an extract, with duplicates flagged and running totals converted to increments.
