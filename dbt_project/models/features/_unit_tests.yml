unit_tests:
  - name: hourly_labels_lead_onset_by_6_hours_and_end_3_after_it
    description: Stay 1 has its onset in hour 20, stay 2 is a control, and stay 3 is septic on admission.
    model: labels_hourly
    overrides:
      macros: {get_loaded_sources: []}
    given:
      - input: ref('int_candidates')
        format: csv
        rows: |
          stay_key,is_first_episode_only,is_septic_on_arrival,onset_hour
          1,false,false,20
          2,false,false,
          3,false,true,1
      - input: ref('int_observations')
        format: csv
        rows: |
          stay_key,hour
          1,13
          1,14
          1,23
          1,24
          2,24
          3,0
    expect:
      format: csv
      rows: |
        stay_key,hour,label
        1,13,0
        1,14,1
        1,23,1
        2,24,0
