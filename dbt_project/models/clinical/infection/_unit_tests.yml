unit_tests:
  - name: a_pair_may_span_72_hours_one_way_and_24_the_other
    description: Each patient is on one edge of the window, or a minute past it. The fifth has dates only.
    model: int_episodes
    given:
      - input: ref('int_definitions')
        rows:
          - definition_id: 0
            source: synthetic
            cultures: clinical
            paired_cultures: every
            culture_to_antibiotic_hours: 72
            antibiotic_to_culture_hours: 24
            min_antibiotic_days: 0
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,patient_key,icu_in_at,ended_at
          1,1,2150-05-01 00:00:00,2150-05-09 00:00:00
          2,2,2150-05-01 00:00:00,2150-05-09 00:00:00
          3,3,2150-05-01 00:00:00,2150-05-09 00:00:00
          4,4,2150-05-01 00:00:00,2150-05-09 00:00:00
          5,5,2150-05-01 00:00:00,2150-05-09 00:00:00
      - input: ref('int_antibiotic_courses')
        format: csv
        rows: |
          patient_key,started_at,is_timed,treatment_hours
          1,2150-05-04 06:00:00,true,1
          2,2150-05-04 06:00:00,true,1
          3,2150-05-04 06:00:00,true,1
          4,2150-05-04 06:00:00,true,1
          5,2150-05-04 00:00:00,false,24
      - input: ref('int_cultures')
        format: csv
        rows: |
          patient_key,taken_at,is_timed,kind,source
          1,2150-05-01 06:00:00,true,blood,synthetic
          2,2150-05-01 05:59:00,true,blood,synthetic
          3,2150-05-05 06:00:00,true,blood,synthetic
          4,2150-05-05 06:01:00,true,blood,synthetic
          5,2150-05-04 00:00:00,false,blood,synthetic
    expect:
      format: csv
      rows: |
        stay_key,suspected_at,time_precision
        1,2150-05-01 06:00:00,minute
        3,2150-05-04 06:00:00,minute
        5,2150-05-04 00:00:00,day

  - name: a_rise_is_measured_from_the_lowest_total_in_the_window
    description: >
      Stay 1 has chronic kidney failure. Stay 2 rises in the window's last hour and stay 3 an hour after it,
      both from the window's first hour; their lower score in the hour before that does not count.
    model: int_episode_rises
    given:
      - input: ref('int_episode_windows')
        format: csv
        rows: |
          definition_id,stay_key,episode_number,score,sofa_baseline,opens_hour,closes_hour
          0,1,1,sofa,lowest,-46,26
          0,2,1,sofa,lowest,24,96
          0,3,1,sofa,lowest,24,96
      - input: ref('int_carried_baselines')
        rows: []
      - input: ref('int_prior_labs')
        rows: [{definition_id: 0, stay_key: 1, episode_number: 1, score: sofa, component: renal, points: 4, replaced_in_hour: 3}]
      - input: ref('int_label_scores')
        format: csv
        rows: |
          score,stay_key,hour,renal,sofa
          sofa,1,0,0,0
          sofa,1,3,4,4
          sofa,2,22,0,0
          sofa,2,23,0,1
          sofa,2,94,0,2
          sofa,2,95,0,3
          sofa,3,22,0,0
          sofa,3,23,0,1
          sofa,3,95,0,2
          sofa,3,96,0,3
    expect:
      format: csv
      rows: |
        stay_key,baseline_hour,baseline_sofa,rise_hour,sofa_rise
        1,0,4,3,0
        2,23,1,95,2
        3,23,1,95,1

  - name: an_earlier_stay_replaces_the_assumed_baseline
    description: >
      Each stay begins at 6 after a stay whose lowest total was 5. The window of stay 1 opens in that earlier stay,
      and the window of stay 2 before it, where 0 is assumed.
    model: int_episode_rises
    given:
      - input: ref('int_episode_windows')
        format: csv
        rows: |
          definition_id,stay_key,episode_number,score,sofa_baseline,opens_hour,closes_hour
          0,1,1,sofa,lowest,-40,32
          0,2,1,sofa,lowest,-40,32
      - input: ref('int_carried_baselines')
        format: csv
        rows: |
          definition_id,stay_key,episode_number,sofa,covers_window_start
          0,1,1,5,true
          0,2,1,5,false
      - input: ref('int_prior_labs')
        rows: []
      - input: ref('int_label_scores')
        format: csv
        rows: |
          score,stay_key,hour,sofa
          sofa,1,0,6
          sofa,2,0,6
    expect:
      format: csv
      rows: |
        stay_key,baseline_sofa,sofa_rise
        1,5,1
        2,0,6

  - name: the_sofa_window_opens_48_hours_before_suspicion_and_closes_24_after
    description: An episode with no number precedes the stay, and has no window.
    model: int_episode_windows
    given:
      - input: ref('int_definitions')
        format: csv
        rows: |
          source,definition_id,hours_before_suspicion,hours_after_suspicion
          synthetic,0,48,24
      - input: ref('int_episodes')
        format: csv
        rows: |
          source,definition_id,stay_key,episode_number,icu_in_at,suspected_at
          synthetic,0,1,1,2150-05-01 00:00:00,2150-05-01 02:30:00
          synthetic,0,1,,2150-05-01 00:00:00,2150-04-28 00:00:00
    expect:
      format: csv
      rows: |
        episode_number,opens_hour,closes_hour
        1,-45.5,26.5

  - name: a_rise_of_2_qualifies_and_the_option_onset_dates_it
    description: Suspicion is in hour 10 and the rise in hour 3. SOFA rises by 1 under definition 3, and by 2 under the others.
    model: int_episode_labels
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          stay_key,patient_key,icu_in_at,ended_at
          1,1,2150-05-01 00:00:00,2150-05-09 00:00:00
      - input: ref('int_definitions')
        format: csv
        rows: |
          source,definition_id,episodes,onset,admission_grace_hours
          synthetic,0,any,sofa_rise,4
          synthetic,1,any,suspicion,4
          synthetic,2,any,earlier,3
          synthetic,3,any,sofa_rise,4
      - input: ref('int_label_eligibility')
        format: csv
        rows: |
          definition_id,stay_key,is_evaluable
          0,1,true
          1,1,true
          2,1,true
          3,1,true
      - input: ref('int_episodes')
        format: csv
        rows: |
          source,definition_id,stay_key,episode_number,icu_in_at,suspected_at
          synthetic,0,1,1,2150-05-01 00:00:00,2150-05-01 10:30:00
          synthetic,1,1,1,2150-05-01 00:00:00,2150-05-01 10:30:00
          synthetic,2,1,1,2150-05-01 00:00:00,2150-05-01 10:30:00
          synthetic,3,1,1,2150-05-01 00:00:00,2150-05-01 10:30:00
      - input: ref('int_episode_rises')
        format: csv
        rows: |
          definition_id,stay_key,episode_number,rise_hour,sofa_rise
          0,1,1,3,2
          1,1,1,3,2
          2,1,1,3,2
          3,1,1,3,1
      - input: ref('int_episode_bounds')
        rows: []
    expect:
      format: csv
      rows: |
        definition_id,is_sepsis_episode,onset_at,onset_hour,is_onset_on_admission
        0,true,2150-05-01 04:00:00,3,true
        1,true,2150-05-01 10:30:00,10,false
        2,true,2150-05-01 04:00:00,3,false
        3,false,,,false
