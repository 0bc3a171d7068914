models:
  - name: sofa2_hourly
    description: >
      One row per stay and ICU hour, with SOFA-2 (Ranzani et al. 2025) from the worst of the last 24 hours.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
      - expression_is_true: {name: sofa2_is_0_to_24, arguments: {condition: "sofa2 between 0 and 24"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: hour
        data_type: integer
        description: Whole hours since ICU admission (h).
      - name: brain
        data_type: integer
        description: From the GCS, or the motor response alone (points).
      - name: respiration
        data_type: integer
        description: From PaO2/FiO2, else SpO2/FiO2, with respiratory support or ECMO (points).
      - name: cardiovascular
        data_type: integer
        description: From mean pressure, vasopressors, inotropes and mechanical support (points).
      - name: liver
        data_type: integer
        description: From bilirubin (points).
      - name: kidney
        data_type: integer
        description: From creatinine, urine, and renal replacement or its criteria (points).
      - name: hemostasis
        data_type: integer
        description: From platelets (points).
      - name: sofa2
        data_type: integer
        description: The sum of the six organs (points).
