unit_tests:
  - name: a_coverage_gap_is_a_reason_for_a_null_label
    description: Stay 4 is in a hospital with no urine output at all, which int_unresolved_scores handles. Stay 5 has no gap.
    model: int_stay_completeness
    overrides:
      macros:
        select_options: >
          (select 'synthetic' as source, false as require_medication_records, true as exclude_children, true as require_sofa_inputs)
    given:
      - input: ref('int_stays')
        format: csv
        rows: |
          source,stay_key,age_years
          synthetic,1,60
          synthetic,2,60
          synthetic,3,60
          synthetic,4,60
          synthetic,5,60
      - input: ref('int_stay_records')
        format: csv
        rows: |
          stay_key,record_type,first_at
          1,vital_signs,2150-05-01 00:00:00
          2,vital_signs,2150-05-01 00:00:00
          3,vital_signs,2150-05-01 00:00:00
          4,vital_signs,2150-05-01 00:00:00
          5,vital_signs,2150-05-01 00:00:00
      - input: ref('core_medications')
        rows: []
      - input: ref('int_uncovered_stays')
        format: csv
        rows: |
          stay_key,record_type,needed_for,is_whole_hospital
          1,antibiotics,label,false
          2,cultures,label,false
          3,urine,sofa,false
          4,urine,sofa,true
    expect:
      format: csv
      rows: |
        stay_key,record_reason,culture_reason,sofa_reason
        1,antibiotics_not_covered,,
        2,,cultures_not_covered,
        3,,,urine_not_covered
        4,,,
        5,,,
