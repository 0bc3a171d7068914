unit_tests:
  - name: kdigo_stages_creatinine_against_the_lowest_of_7_days
    description: >
      1 rises by 0.3 within 48 hours, and 2 over a longer time. 3 doubles, 4 triples, and 5 reaches 4 with a rise of 0.3.
      6 triples from a baseline that is over 7 days old.
    model: int_creatinine_stages
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,patient_key,icu_in_at,ended_at
          1,1,2150-01-10 00:00:00,2150-01-12 00:00:00
          2,2,2150-01-10 00:00:00,2150-01-12 00:00:00
          3,3,2150-01-10 00:00:00,2150-01-12 00:00:00
          4,4,2150-01-10 00:00:00,2150-01-12 00:00:00
          5,5,2150-01-10 00:00:00,2150-01-12 00:00:00
          6,6,2150-01-10 00:00:00,2150-01-12 00:00:00
      - input: ref('int_sofa_labs')
        format: csv
        rows: |
          patient_key,variable,measured_at,value
          1,creatinine,2150-01-08 05:00:00,1
          1,creatinine,2150-01-10 05:00:00,1.3
          2,creatinine,2150-01-08 04:00:00,1
          2,creatinine,2150-01-10 05:00:00,1.3
          3,creatinine,2150-01-03 05:00:00,1
          3,creatinine,2150-01-10 05:00:00,2
          4,creatinine,2150-01-03 05:00:00,1
          4,creatinine,2150-01-10 05:00:00,3
          5,creatinine,2150-01-08 05:00:00,3.7
          5,creatinine,2150-01-10 05:00:00,4
          6,creatinine,2150-01-03 04:00:00,1
          6,creatinine,2150-01-10 05:00:00,3
    expect:
      format: csv
      rows: |
        stay_key,hour,stage
        1,5,1
        2,5,0
        3,5,2
        4,5,3
        5,5,3
        6,5,0

  - name: kdigo_stages_urine_per_kg_over_6_12_and_24_hours
    description: >
      At 100 kg, 1 has 0.5 mL/kg/h. 2 has less for 6 hours and then 12, and 3 has under 0.3 for 24. 4 has no urine for 12 hours.
      5 has a 0 after a gap in charting, and 6 has bladder irrigation, so neither is staged.
    model: int_urine_stages
    given:
      - input: ref('stays')
        format: csv
        rows: |
          stay_key,weight_kg
          1,100
          2,100
          3,100
          4,100
          5,100
          6,100
      - input: ref('int_urine_hours')
        format: csv
        rows: |
          stay_key,hour,urine_ml,covered_seconds,is_irrigated
          1,6,300,21600,false
          2,6,290,21600,false
          2,12,290,21600,false
          3,12,350,43200,false
          3,24,350,43200,false
          4,12,0,43200,false
          5,20,0,46800,false
          6,6,10,21600,true
    expect:
      format: csv
      rows: |
        stay_key,hour,stage
        1,6,0
        2,6,1
        2,12,2
        3,12,2
        3,24,3
        4,12,3

  - name: norepinephrine_equivalent_sums_concurrent_vasopressors
    description: 1 has four drugs at once, and 2 has one after another. 3 has an unknown rate, and 4 only an inotrope.
    model: int_pressor_hours
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,icu_in_at,last_hour
          1,2150-01-01 00:00:00,9
          2,2150-01-01 00:00:00,9
          3,2150-01-01 00:00:00,9
          4,2150-01-01 00:00:00,9
      - input: ref('int_pressor_rates')
        format: csv
        rows: |
          stay_key,drug,started_at,ended_at,rate_mcg_kg_min,rate_units_min
          1,norepinephrine,2150-01-01 01:00:00,2150-01-01 02:00:00,0.2,
          1,dopamine,2150-01-01 01:00:00,2150-01-01 02:00:00,5,
          1,phenylephrine,2150-01-01 01:00:00,2150-01-01 02:00:00,1,
          1,vasopressin,2150-01-01 01:00:00,2150-01-01 02:00:00,,0.04
          2,norepinephrine,2150-01-01 01:00:00,2150-01-01 01:30:00,0.2,
          2,dopamine,2150-01-01 01:30:00,2150-01-01 02:00:00,10,
          3,norepinephrine,2150-01-01 01:00:00,2150-01-01 02:00:00,,
          4,dobutamine,2150-01-01 01:00:00,2150-01-01 02:00:00,5,
      - input: source('dictionary', 'pressors')
        format: csv
        rows: |
          drug,is_vasopressor,norepinephrine_factor
          norepinephrine,true,1
          dopamine,true,0.01
          phenylephrine,true,0.1
          vasopressin,true,2.5
          dobutamine,false,
    expect:
      format: csv
      rows: |
        stay_key,hour,is_on_vasopressor,norepinephrine_equivalent
        1,1,true,0.45
        2,1,true,0.2
        3,1,true,
        4,1,false,0
