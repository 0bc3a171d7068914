models:
  - name: stg_eicu_charting
    description: One row per value that staff charted, parsed as a number or text, with its time of entry.
  - name: stg_eicu_cultures
    description: One row per microbiology result, in the columns of core_cultures.
  - name: stg_eicu_diagnoses
    description: One row per admission and ICD code from the problem list or past history, in the columns of core_diagnoses.
  - name: stg_eicu_events
    description: One row per value recorded at a point in time, in the columns of core_events.
  - name: stg_eicu_fluids
    description: One row per volume in or out, in the columns of core_fluids.
  - name: stg_eicu_infusions
    description: One row per charted rate, or per vasopressor that is listed or ordered with no rate, in the columns of core_infusions.
  - name: stg_eicu_intake_output
    description: One row per entry of the fluid chart, classified as urine, dialysis, irrigation, a count or another volume.
  - name: stg_eicu_labs
    description: One row per revision of a lab result, with when it was known and when it was superseded.
  - name: stg_eicu_medications
    description: One row per drug order or charted infusion, in the columns of core_medications.
  - name: stg_eicu_monitor_hours
    description: One row per stay, hour and monitored vital sign, with the median of its unvalidated readings.
  - name: stg_eicu_orders
    description: One row per drug order, with its name, route and stop time resolved.
  - name: stg_eicu_stays
    description: One row per unit stay, in the columns of core_stays.
  - name: stg_eicu_timelines
    description: One row per unit stay, with its offset on the timeline of its hospital admission.
  - name: stg_eicu_treatments
    description: One row per entry of the treatment list that names organ support or antibacterials.
  - name: stg_eicu_ventilation
    description: One row per ventilation event of respiratoryCare or the treatment list, until the chart has its own.
  - name: stg_eicu_weights
    description: One row per stay and version of its admission weight.
