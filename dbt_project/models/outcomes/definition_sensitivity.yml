models:
  - name: definition_sensitivity
    description: >
      One row per definition of sepsis, with its cases and onsets over all ICU stays. A view that is worked
      out when it is read.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, definition_id, definition]}}
    columns:
      - name: source
        data_type: string
        description: The source, or the schema for all of its sources together.
      - name: definition_id
        data_type: integer
        description: Number of the definition; 0 is the warehouse as built.
      - name: definition
        data_type: string
        description: The options that differ from those of the warehouse.
      - name: suspected_stays
        data_type: bigint
        description: Count of stays with suspected infection.
      - name: cases
        data_type: bigint
        description: Count of septic stays.
      - name: cases_on_admission
        data_type: bigint
        description: Count of those that were septic on admission.
      - name: cases_later
        data_type: bigint
        description: Count of those that became septic later.
      - name: cases_gained
        data_type: bigint
        description: Count of cases that are not cases as built.
      - name: cases_lost
        data_type: bigint
        description: Count of cases as built that are not cases here.
      - name: onsets_moved
        data_type: bigint
        description: Count of cases under both whose onset hour differs.
      - name: median_onset_hour
        data_type: double
        description: Median ICU hour of onset (h).
      - name: median_move_hours
        data_type: double
        description: Median shift of the onsets that moved (h); negative is earlier.
