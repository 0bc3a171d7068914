models:
  - name: labels_by_definition
    description: >
      One row per definition of sepsis and ICU stay. A view that is computed when it is read.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [definition_id, stay_key]}}
    columns:
      - name: definition_id
        data_type: integer
        description: Number of the definition; 0 is the warehouse as built.
      - name: definition
        data_type: string
        description: The options that differ from those of the warehouse.
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: is_suspected
        data_type: boolean
        description: Whether the stay has an episode of suspected infection. NULL if its record could not show one.
      - name: is_sepsis
        data_type: boolean
        description: Whether the stay is septic. NULL if it is not evaluable.
      - name: onset_at
        data_type: timestamp
        description: Its onset.
      - name: onset_hour
        data_type: integer
        description: The ICU hour of its onset (h).
      - name: is_septic_on_admission
        data_type: boolean
        description: Whether onset_hour is below the option admission_grace_hours. NULL if an unresolved record could change that.
