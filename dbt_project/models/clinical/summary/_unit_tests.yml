unit_tests:
  - name: deaths_are_timed_or_unknown
    description: >
      1 has a date alone. 2 is discharged alive after the register's death. 3 dies, and is admitted again as 4.
      5 is still in the ICU, and 6 died there with no discharge on record.
    model: int_deaths
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,patient_key,icu_in_at,icu_out_at,hospital_out_at,died_in_hospital,died_at,timed_death_at,is_open
          1,1,2150-05-01 08:00:00,2150-05-04 09:00:00,2150-05-04 20:00:00,true,2150-05-04 00:00:00,,false
          2,2,2150-05-01 08:00:00,2150-05-04 09:00:00,2150-05-09 12:00:00,false,,,false
          3,3,2150-05-01 08:00:00,2150-05-04 09:00:00,2150-05-04 09:00:00,true,2150-05-04 09:00:00,2150-05-04 09:00:00,false
          4,3,2150-08-01 08:00:00,2150-08-04 09:00:00,2150-08-09 12:00:00,false,,,false
          5,5,2150-05-01 08:00:00,2150-05-04 09:00:00,,,,,true
          6,6,2150-05-01 08:00:00,2150-05-04 09:00:00,,true,2150-05-04 10:00:00,2150-05-04 10:00:00,true
      - input: ref('core_stays')
        format: csv
        rows: |
          stay_key,registered_death_at
          1,2150-05-04 00:00:00
          2,2150-05-08 00:00:00
          3,
          4,
          5,
          6,
    expect:
      format: csv
      rows: |
        stay_key,death_at,died_in_hospital,icu_out_at
        1,2150-05-04 20:00:00,true,2150-05-04 09:00:00
        2,,false,2150-05-04 09:00:00
        3,,,2150-05-04 09:00:00
        4,,false,2150-08-04 09:00:00
        5,,,
        6,2150-05-04 10:00:00,true,2150-05-04 10:00:00

  - name: death_by_a_day_needs_follow_up_of_survivors
    description: >
      Hospital A follows nobody after discharge, and B follows for a year. 5 died in hospital after day 28.
      6 was to be followed for 20 days only.
    model: int_survival
    given:
      - input: ref('int_deaths')
        format: csv
        rows: |
          stay_key,is_contradicted,death_at,died_in_hospital,followed_until,icu_out_at
          1,false,2150-01-03 08:00:00,true,2150-01-03 08:00:00,2150-01-03 08:00:00
          2,false,,false,2150-01-09 08:00:00,2150-01-03 08:00:00
          3,false,2150-01-03 08:00:00,true,2150-01-03 08:00:00,2150-01-03 08:00:00
          4,false,,false,2151-01-09 08:00:00,2150-01-03 08:00:00
          5,false,2150-02-09 08:00:00,true,2150-02-09 08:00:00,2150-01-03 08:00:00
          6,false,2150-01-03 08:00:00,true,2150-01-21 08:00:00,2150-01-03 08:00:00
      - input: ref('core_stays')
        format: csv
        rows: |
          stay_key,source,hospital,icu_in_at,hospital_out_at
          1,site,A,2150-01-01 08:00:00,2150-01-03 08:00:00
          2,site,A,2150-01-01 08:00:00,2150-01-09 08:00:00
          3,site,B,2150-01-01 08:00:00,2150-01-03 08:00:00
          4,site,B,2150-01-01 08:00:00,2150-01-09 08:00:00
          5,site,B,2150-01-01 08:00:00,2150-02-09 08:00:00
          6,site,B,2150-01-01 08:00:00,2150-01-03 08:00:00
    expect:
      format: csv
      rows: |
        stay_key,is_dead_by_day_28,is_dead_by_day_90,is_dead_in_hospital_by_day_28,is_dead_in_icu
        1,,,true,true
        2,,,false,false
        3,true,true,true,true
        4,false,false,false,false
        5,false,true,false,false
        6,,,true,true

  - name: an_order_dates_the_antibiotic_where_doses_are_not_recorded
    description: 1 has only an infusion charted, and 2 has a full record of doses. 3 is on an order from days before.
    model: int_first_antibiotics
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,patient_key,icu_in_at,ended_at
          1,1,2150-05-04 08:00:00,2150-05-09 08:00:00
          2,2,2150-05-04 08:00:00,2150-05-09 08:00:00
          3,3,2150-05-04 08:00:00,2150-05-09 08:00:00
      - input: ref('int_antibiotic_records')
        format: csv
        rows: |
          patient_key,is_administration,is_timed,started_at,ended_at
          1,false,true,2150-05-04 07:00:00,2150-05-07 07:00:00
          1,true,true,2150-05-04 20:00:00,2150-05-04 20:00:00
          2,false,true,2150-05-04 07:00:00,2150-05-07 07:00:00
          2,true,true,2150-05-04 20:00:00,2150-05-04 20:00:00
          3,false,true,2150-05-01 07:00:00,2150-05-07 07:00:00
          3,false,true,2150-05-08 07:00:00,2150-05-09 07:00:00
      - input: ref('core_medications')
        format: csv
        rows: |
          patient_key,drug,route,is_administration,started_at
          1,Heparin,IV,true,2150-05-04 09:00:00
          1,Cefepime,PO/IV,true,2150-05-04 09:00:00
          2,Heparin,SC,true,2150-05-04 09:00:00
      - input: ref('int_drug_names')
        rows: [{drug: Cefepime}]
    expect:
      format: csv
      rows: |
        stay_key,first_at,evidence
        1,2150-05-04 07:00:00,order
        2,2150-05-04 20:00:00,dose
        3,2150-05-03 08:00:00,order

  - name: a_charlson_range_takes_in_no_lettered_code
    model: int_charlson
    given:
      - input: ref('core_diagnoses')
        rows:
          - {admission_key: 1, icd_version: 10, icd_code: C4A0}
          - {admission_key: 2, icd_version: 10, icd_code: C49A0}
      - input: source('dictionary', 'charlson_codes')
        rows: [{disease: cancer, points: 2, icd_version: 10, first_code: C45, last_code: C58}]
    expect:
      rows: [{admission_key: 1, points: 0}, {admission_key: 2, points: 2}]
