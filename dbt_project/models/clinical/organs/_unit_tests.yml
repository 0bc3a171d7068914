unit_tests:
  - name: intubation_keeps_the_gcs_from_before
    description: A partial assessment while intubated is still an intubated one.
    model: int_gcs
    given:
      - input: ref('int_organ_options')
        rows: [{stay_key: 1, intubated_gcs: last_before}]
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,measured_at,hour,variable,value,charted_text
          1,2150-05-04 00:00:00,0,gcs_eye,3,To Speech
          1,2150-05-04 00:00:00,0,gcs_verbal,4,Confused
          1,2150-05-04 00:00:00,0,gcs_motor,6,Obeys Commands
          1,2150-05-04 04:00:00,4,gcs_eye,1,None
          1,2150-05-04 04:00:00,4,gcs_verbal,1,No Response-ETT
          1,2150-05-04 08:00:00,8,gcs_motor,4,Flex-withdraws
          1,2150-05-04 12:00:00,12,gcs_verbal,2,Incomprehensible sounds
      - input: ref('int_charted_texts')
        rows: [{variable: gcs_verbal, charted_text: No Response-ETT, meaning: intubated}]
    expect:
      format: csv
      rows: |
        hour,is_intubated,charted_gcs,gcs
        0,false,13,13
        4,true,8,13
        8,true,6,13
        12,false,7,7

  - name: a_tube_alone_is_no_assessment
    model: int_gcs
    given:
      - input: ref('int_organ_options')
        rows: [{stay_key: 1, intubated_gcs: last_before}]
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,measured_at,hour,variable,value,charted_text
          1,2150-05-04 00:00:00,0,intubated,,yes
          1,2150-05-04 04:00:00,4,gcs,3,
      - input: ref('int_charted_texts')
        rows: [{variable: intubated, charted_text: "yes", meaning: intubated}]
    expect:
      format: csv
      rows: |
        hour,is_intubated,charted_gcs,gcs
        4,true,3,15

  - name: fio2_lasts_4_hours_and_ventilation_8
    model: int_blood_gases
    given:
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,measured_at,hour,variable,value
          1,2150-05-04 00:00:00,0,fio2,0.6
          1,2150-05-04 04:00:00,4,pao2,90
          1,2150-05-04 04:01:00,4,pao2,91
          1,2150-05-04 08:00:00,8,pao2,84
          1,2150-05-04 08:00:00,8,gas_fio2,0.28
          1,2150-05-04 08:01:00,8,pao2,40
          1,2150-05-04 08:01:00,8,gas_fio2,0.5
      - input: ref('int_ventilation')
        rows: [{stay_key: 1, measured_at: "2150-05-04 00:00:00", is_ventilated: true}]
      - input: ref('int_charted_texts')
        rows: []
    expect:
      format: csv
      rows: |
        pao2,is_arterial,is_ventilated,pao2_fio2_ratio
        90,true,true,150
        91,true,true,
        84,true,true,300
        40,false,false,

  - name: urine_covers_the_time_since_the_last_output
    description: The first output covers nothing, and no output covers more than 13 hours.
    model: int_urine_hours
    given:
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,measured_at,hour,variable,value
          1,2150-05-04 00:30:00,0,urine_output,80
          1,2150-05-04 02:30:00,2,urine_output,50
          1,2150-05-04 02:30:00,2,urine_output,10
          1,2150-05-04 16:30:00,16,urine_output,300
    expect:
      format: csv
      rows: |
        hour,urine_ml,covered_seconds
        0,,
        2,60,7200
        16,300,46800

  - name: sofa_respiration_thresholds
    description: Each threshold has a ventilated stay on either side of it.
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,ventilated_ratio,400
          2,0,ventilated_ratio,399
          3,0,ventilated_ratio,300
          4,0,ventilated_ratio,299
          5,0,ventilated_ratio,200
          6,0,ventilated_ratio,199
          7,0,ventilated_ratio,100
          8,0,ventilated_ratio,99
      - &eight_stays
        input: ref('int_bedside_hours')
        format: sql
        rows: |
          select
            n as stay_key, 0 as hour, cast(null as double) as mean_arterial_pressure, cast(null as integer) as pressor_points,
            cast(null as double) as urine_ml_per_day
          from range(1, 9) as numbers (n)
      - &organ_options
        input: ref('int_organ_options')
        format: sql
        rows: |
          select n as stay_key, n = 2 as carry_last_value from range(1, 9) as numbers (n)
    expect:
      format: csv
      rows: |
        pao2_fio2_ratio,respiration
        400,0
        399,1
        300,1
        299,2
        200,2
        199,3
        100,3
        99,4

  - name: sofa_respiration_is_at_most_2_without_ventilation
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,unventilated_ratio,400
          2,0,unventilated_ratio,399
          3,0,unventilated_ratio,300
          4,0,unventilated_ratio,299
          5,0,unventilated_ratio,200
          6,0,unventilated_ratio,199
          7,0,unventilated_ratio,100
          8,0,unventilated_ratio,99
      - *eight_stays
      - *organ_options
    expect:
      format: csv
      rows: |
        pao2_fio2_ratio,respiration
        400,0
        399,1
        300,1
        299,2
        200,2
        199,2
        100,2
        99,2

  - name: sofa_coagulation_thresholds
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,platelets,150
          2,0,platelets,149
          3,0,platelets,100
          4,0,platelets,99
          5,0,platelets,50
          6,0,platelets,49
          7,0,platelets,20
          8,0,platelets,19
      - *eight_stays
      - *organ_options
    expect:
      format: csv
      rows: |
        platelets,coagulation
        150,0
        149,1
        100,1
        99,2
        50,2
        49,3
        20,3
        19,4

  - name: sofa_liver_thresholds
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,bilirubin,1.1
          2,0,bilirubin,1.2
          3,0,bilirubin,1.9
          4,0,bilirubin,2
          5,0,bilirubin,5.9
          6,0,bilirubin,6
          7,0,bilirubin,11.9
          8,0,bilirubin,12
      - *eight_stays
      - *organ_options
    expect:
      format: csv
      rows: |
        bilirubin,liver
        1.1,0
        1.2,1
        1.9,1
        2,2
        5.9,2
        6,3
        11.9,3
        12,4

  - name: sofa_cns_thresholds
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,gcs,15
          2,0,gcs,14
          3,0,gcs,13
          4,0,gcs,12
          5,0,gcs,10
          6,0,gcs,9
          7,0,gcs,6
          8,0,gcs,5
      - *eight_stays
      - *organ_options
    expect:
      format: csv
      rows: |
        gcs,cns
        15,0
        14,1
        13,1
        12,2
        10,2
        9,3
        6,3
        5,4

  - name: sofa_creatinine_thresholds
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,creatinine,1.1
          2,0,creatinine,1.2
          3,0,creatinine,1.9
          4,0,creatinine,2
          5,0,creatinine,3.4
          6,0,creatinine,3.5
          7,0,creatinine,4.9
          8,0,creatinine,5
      - *eight_stays
      - *organ_options
    expect:
      format: csv
      rows: |
        creatinine,renal
        1.1,0
        1.2,1
        1.9,1
        2,2
        3.4,2
        3.5,3
        4.9,3
        5,4

  - name: sofa_pressure_and_urine_thresholds
    description: A vasopressor takes precedence over the pressure.
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        rows: []
      - input: ref('int_bedside_hours')
        format: csv
        rows: |
          stay_key,hour,mean_arterial_pressure,pressor_points,urine_ml_per_day
          1,0,70,,500
          2,0,69,,499
          3,0,69,3,200
          4,0,,,199
      - *organ_options
    expect:
      format: csv
      rows: |
        stay_key,cardiovascular,renal,sofa
        1,0,0,0
        2,1,3,4
        3,3,3,6
        4,0,4,4

  - name: sofa_window_includes_hour_minus_23_and_excludes_hour_minus_24
    description: Stay 2 has carry_last_value, which applies to labs and GCS but not to gases.
    model: int_sofa_scores
    given:
      - input: ref('int_organ_readings')
        format: csv
        rows: |
          stay_key,hour,measured_at,variable,value
          1,-23,2150-05-03 01:00:00,ventilated_ratio,250
          1,-23,2150-05-03 01:00:00,platelets,90
          1,-23,2150-05-03 01:00:00,bilirubin,3
          1,-23,2150-05-03 01:00:00,gcs,11
          1,-23,2150-05-03 01:00:00,creatinine,3
          2,-23,2150-05-03 01:00:00,ventilated_ratio,250
          2,-23,2150-05-03 01:00:00,platelets,90
          2,-23,2150-05-03 01:00:00,bilirubin,3
          2,-23,2150-05-03 01:00:00,gcs,11
          2,-23,2150-05-03 01:00:00,creatinine,3
      - input: ref('int_bedside_hours')
        format: sql
        rows: |
          select
            stay_key, hour, cast(null as double) as mean_arterial_pressure, cast(null as integer) as pressor_points,
            cast(null as double) as urine_ml_per_day
          from range(1, 3) as stays (stay_key), range(-23, 2) as hours (hour)
      - *organ_options
    expect:
      format: csv
      rows: |
        stay_key,hour,respiration,coagulation,liver,cns,renal
        1,0,2,2,2,2,2
        1,1,0,0,0,0,0
        2,0,2,2,2,2,2
        2,1,0,2,2,2,2

  - name: sofa_vasopressor_thresholds
    description: An unknown rate scores the lowest band of its drug.
    model: int_bedside_hours
    given:
      - input: ref('int_pressor_rates')
        format: csv
        rows: |
          stay_key,first_hour,last_hour,drug,rate_mcg_kg_min
          1,0,0,dobutamine,20
          2,0,0,dopamine,5
          3,0,0,dopamine,5.1
          4,0,0,dopamine,15
          5,0,0,dopamine,15.1
          6,0,0,epinephrine,0.1
          7,0,0,epinephrine,0.11
          8,0,0,norepinephrine,0.1
          9,0,0,norepinephrine,0.11
          10,0,0,norepinephrine,
      - input: ref('int_stay_hours')
        format: sql
        rows: |
          select n as stay_key, 0 as hour from range(1, 11) as numbers (n)
      - input: ref('int_stay_events')
        rows: []
      - input: ref('int_urine_hours')
        rows: []
    expect:
      format: csv
      rows: |
        stay_key,pressor_points
        1,2
        2,2
        3,3
        4,3
        5,4
        6,3
        7,4
        8,3
        9,4
        10,3

  - name: pressure_and_vasopressor_count_for_24_hours_and_so_does_a_daily_urine_rate
    description: The urine outputs of hour 0 cover 22 hours, so hours 0 to 23 have a daily rate, and the last of those counts until hour 46.
    model: int_bedside_hours
    given:
      - input: ref('int_stay_events')
        format: csv
        rows: |
          stay_key,hour,variable,value
          1,0,mean_arterial_pressure,60
      - input: ref('int_pressor_rates')
        format: csv
        rows: |
          stay_key,first_hour,last_hour,drug,rate_mcg_kg_min
          1,0,0,dopamine,4
      - input: ref('int_urine_hours')
        format: csv
        rows: |
          stay_key,hour,urine_ml,covered_seconds,is_irrigated
          1,0,110,79200,false
      - input: ref('int_stay_hours')
        format: sql
        rows: |
          select 1 as stay_key, hour from range(0, 48) as hours (hour)
    expect:
      format: sql
      rows: |
        select
          1 as stay_key, hour, if(hour <= 23, 60, null) as mean_arterial_pressure, null as dobutamine,
          if(hour <= 23, 4, null) as dopamine, null as epinephrine, null as norepinephrine,
          if(hour <= 23, 2, null) as pressor_points, if(hour <= 46, 120, null) as urine_ml_per_day
        from range(0, 48) as hours (hour)
