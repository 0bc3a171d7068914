models:
  - name: stg_mimic4_cultures
    description: One row per microbiology result, in the columns of core_cultures.
  - name: stg_mimic4_diagnoses
    description: One row per discharge diagnosis, in the columns of core_diagnoses.
  - name: stg_mimic4_events
    description: One row per value recorded at a point in time, in the columns of core_events.
  - name: stg_mimic4_fluids
    description: One row per volume in or out, in the columns of core_fluids.
  - name: stg_mimic4_infusions
    description: One row per interval in which a drug ran at one rate, in the columns of core_infusions.
  - name: stg_mimic4_medications
    description: One row per prescription or charted dose, in the columns of core_medications.
  - name: stg_mimic4_stays
    description: One row per ICU stay, in the columns of core_stays.
