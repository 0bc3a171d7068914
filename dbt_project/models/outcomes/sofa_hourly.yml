models:
  - name: sofa_hourly
    description: >
      One row per stay and ICU hour. Every value is the worst of the 24 hours ending with this one, and NULL
      if never measured. Labs are dated at their draw, so this table is for labels, not model inputs.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('stays')", field: stay_key}}
      - expression_is_true: {name: sofa_components_run_from_0_to_4, arguments: {condition: "least(respiration, coagulation, liver, cardiovascular, cns, renal) >= 0 and greatest(respiration, coagulation, liver, cardiovascular, cns, renal) <= 4"}}
      - expression_is_true: {name: sofa_is_the_sum_of_its_components, arguments: {condition: "sofa is not distinct from respiration + coagulation + liver + cardiovascular + cns + renal"}}
      - expression_is_true: {name: screening_scores_are_in_range, arguments: {condition: "qsofa between 0 and 3 and sirs between 0 and 4"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: hour
        data_type: integer
        description: Whole hours since ICU admission (h); hour 0 is the first.
      - name: ended_at
        data_type: timestamp
        description: The end of the hour.
      - name: respiration
        data_type: integer
        description: From the PaO2/FiO2 ratio and ventilation (points, 0 to 4).
      - name: coagulation
        data_type: integer
        description: From platelets (points, 0 to 4).
      - name: liver
        data_type: integer
        description: From bilirubin (points, 0 to 4).
      - name: cardiovascular
        data_type: integer
        description: From mean arterial pressure and infusions (points, 0 to 4).
      - name: cns
        data_type: integer
        description: From the Glasgow Coma Scale (points, 0 to 4).
      - name: renal
        data_type: integer
        description: From creatinine and urine (points, 0 to 4).
      - name: sofa
        data_type: integer
        description: Sum of the six components (points, 0 to 24).
      - name: pao2_fio2_ratio
        data_type: double
        description: The arterial PaO2/FiO2 ratio behind respiration (mmHg).
      - name: is_ventilated
        data_type: boolean
        description: Whether that gas was taken under positive pressure.
      - name: platelets
        data_type: double
        description: Lowest platelet count, or the last one if carried (10³/µL).
      - name: bilirubin
        data_type: double
        description: Highest total bilirubin, or the last one if carried (mg/dL).
      - name: mean_arterial_pressure
        data_type: double
        description: Lowest mean arterial pressure (mmHg).
      - name: dobutamine
        data_type: double
        description: Highest dobutamine rate (µg/kg/min).
      - name: dopamine
        data_type: double
        description: Highest dopamine rate (µg/kg/min).
      - name: epinephrine
        data_type: double
        description: Highest epinephrine rate (µg/kg/min).
      - name: norepinephrine
        data_type: double
        description: Highest norepinephrine rate (µg/kg/min).
      - name: gcs
        data_type: double
        description: Lowest Glasgow Coma Scale under the option intubated_gcs, or the last one if carried (points).
      - name: creatinine
        data_type: double
        description: Highest creatinine, or the last one if carried (mg/dL).
      - name: urine_ml_per_day
        data_type: double
        description: Lowest daily urine rate (mL/day). An hour has a rate if 22 of its last 24 are covered, with no bladder irrigation.
      - name: qsofa
        data_type: integer
        description: Quick SOFA (points, 0 to 3).
      - name: sirs
        data_type: integer
        description: SIRS criteria met (points, 0 to 4).
