unit_tests:
  - name: a_missing_or_unresolved_record_gives_null_and_no_control
    description: Stay 1 is a control. Stay 2 has a coverage gap, 3 an unresolved episode, 4 a possible one and 5 no discharge.
    model: sepsis3
    given:
      - input: ref('int_label_eligibility')
        format: csv
        rows: |
          definition_id,stay_key,is_open,unknown_reason
          0,1,false,
          0,2,false,cultures_not_covered
          0,3,false,
          0,4,false,
          0,5,true,
      - input: ref('suspected_infection')
        format: csv
        rows: |
          stay_key,episode_number,is_sepsis_episode,unknown_reason
          3,1,false,unresolved_value
      - input: ref('int_possible_episodes')
        format: csv
        rows: |
          definition_id,stay_key,reason,may_qualify
          0,1,undecided_name,false
          0,4,undecided_name,true
    expect:
      format: csv
      rows: |
        stay_key,is_sepsis,unknown_reason
        1,false,
        2,,cultures_not_covered
        3,,unresolved_value
        4,,undecided_name
        5,,open_stay

  - name: a_case_keeps_its_label_when_its_onset_is_unresolved
    description: Each stay is certainly septic by hour 100. The first episode may hide a rise in stay 1 and has an uncertain one in stay 2. Stay 3 has a possible earlier episode. In stay 4, only a later episode is unresolved.
    model: sepsis3
    given:
      - input: ref('int_label_eligibility')
        format: csv
        rows: |
          definition_id,stay_key,admission_grace_hours
          0,1,4
          0,2,4
          0,3,4
          0,4,4
      - input: ref('suspected_infection')
        format: csv
        rows: |
          stay_key,episode_number,is_sepsis_episode,onset_at,onset_hour,is_onset_on_admission,unknown_reason,earliest_onset_hour
          1,1,false,,,false,unresolved_value,2
          1,2,true,2150-05-05 05:00:00,100,false,,
          2,1,true,2150-05-01 03:00:00,2,true,unresolved_value,2
          2,2,false,2150-05-05 05:00:00,100,false,,
          3,1,true,2150-05-05 05:00:00,100,false,,
          4,1,true,2150-05-05 05:00:00,100,false,,
          4,2,false,,,false,unresolved_value,90
      - input: ref('int_possible_episodes')
        format: csv
        rows: |
          definition_id,stay_key,reason,may_qualify,earliest_onset_hour
          0,3,undecided_name,true,20
    expect:
      format: csv
      rows: |
        stay_key,is_sepsis,onset_hour,is_onset_resolved,is_septic_on_admission,first_episode_onset_hour
        1,true,100,false,,
        2,true,2,false,,
        3,true,100,false,false,100
        4,true,100,true,false,100
