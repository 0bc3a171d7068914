models:
  - name: organ_support_hourly
    description: >
      One row per stay and ICU hour, with the most support in that hour, its fluids and the KDIGO stage. A kind of support is
      NULL where its records are not covered. A drug's rate is 0 if it was not given, and NULL if it was at an unknown rate.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: hour
        data_type: integer
        description: Whole hours since ICU admission (h).
      - name: is_on_vasopressor
        data_type: boolean
        description: Whether a vasopressor ran at any time in the hour. Dobutamine and milrinone are none.
      - name: norepinephrine_equivalent
        data_type: double
        description: Highest sum of the vasopressors that ran at once, by Goradia et al. 2021 (µg/kg/min). NULL if a rate is unknown.
      - name: norepinephrine
        data_type: double
        description: Highest rate of norepinephrine (µg/kg/min).
      - name: epinephrine
        data_type: double
        description: Highest rate of epinephrine (µg/kg/min).
      - name: dopamine
        data_type: double
        description: Highest rate of dopamine (µg/kg/min).
      - name: phenylephrine
        data_type: double
        description: Highest rate of phenylephrine (µg/kg/min).
      - name: vasopressin
        data_type: double
        description: Highest rate of vasopressin (units/min).
      - name: angiotensin_ii
        data_type: double
        description: Highest rate of angiotensin II (µg/kg/min).
      - name: dobutamine
        data_type: double
        description: Highest rate of dobutamine (µg/kg/min).
      - name: milrinone
        data_type: double
        description: Highest rate of milrinone (µg/kg/min).
      - name: respiratory_support
        data_type: string
        description: The highest of none, oxygen, high_flow, non_invasive and invasive.
      - name: is_on_renal_replacement
        data_type: boolean
        description: Whether there was dialysis or haemofiltration.
      - name: fluid_in_ml
        data_type: double
        description: All intake in the hour (mL). NULL until the first is charted.
      - name: fluid_out_ml
        data_type: double
        description: All output in the hour, less bladder irrigant (mL). NULL until the first is charted.
      - name: kdigo_creatinine_stage
        data_type: integer
        description: KDIGO stage by the latest creatinine (0 to 3).
      - name: kdigo_urine_stage
        data_type: integer
        description: KDIGO stage by urine output (0 to 3).
      - name: kdigo_stage
        data_type: integer
        description: The higher of the two, or 3 during renal replacement (0 to 3). NULL if none of them is known. All three are NULL on chronic dialysis.
      - name: fluid_balance_ml
        data_type: double
        description: Intake less output from ICU admission to the end of this hour (mL).
