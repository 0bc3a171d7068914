unit_tests:
  - name: a_unit_without_records_is_a_gap_only_beyond_chance
    description: Five stays without a culture are beyond chance where the other units have them. Two are not.
    model: int_coverage_gaps
    given:
      - input: source('dictionary', 'record_types')
        rows: [{record_type: cultures, usual_rate: 0.8, lowest_rate: 0.5, fewest_stays: 10}]
      - input: ref('int_expected_records')
        format: sql
        rows: |
          select
            'site' as source, 'A' as hospital, 'cultures' as record_type, n as stay_key, n > 7 as is_recorded,
            case when n <= 2 then 'small' when n <= 7 then 'large' else 'other' end as care_unit,
            cast(null as timestamp) as month_start, timestamp '2024-01-01' as icu_in_at, icu_in_at as observed_at
          from range(1, 41) as numbers (n)
    expect:
      rows: [{care_unit: large, test_name: unit}]

  - name: a_run_of_stays_without_records_is_a_gap_between_the_records_around_it
    description: One stay a day. Days 11 to 18 have no record, and nor has day 25, which is chance.
    model: int_coverage_gaps
    given:
      - input: source('dictionary', 'record_types')
        rows: [{record_type: cultures, usual_rate: 0.8, lowest_rate: 0.5, fewest_stays: 10}]
      - input: ref('int_expected_records')
        format: sql
        rows: |
          select
            'site' as source, 'A' as hospital, 'ICU' as care_unit, 'cultures' as record_type, n as stay_key,
            n not between 11 and 18 and n <> 25 as is_recorded,
            timestamp '2024-01-01' as month_start, timestamp '2023-12-31' + n * interval '1' day as icu_in_at,
            icu_in_at as observed_at
          from range(1, 32) as numbers (n)
    expect:
      rows:
        - {care_unit: null, test_name: run, started_at: "2024-01-10 00:00:00", ended_at: "2024-01-19 00:00:00"}
        - {care_unit: ICU, test_name: run, started_at: "2024-01-10 00:00:00", ended_at: "2024-01-19 00:00:00"}

  - name: stays_that_begin_together_make_no_run
    description: Half of them have antibiotics a day later, and their ids come last.
    model: int_coverage_gaps
    given:
      - input: source('dictionary', 'record_types')
        rows: [{record_type: antibiotics, usual_rate: 0.5, lowest_rate: 0.05, fewest_stays: 20}]
      - input: ref('int_expected_records')
        format: sql
        rows: |
          select
            'site' as source, 'A' as hospital, 'ICU' as care_unit, 'antibiotics' as record_type, n as stay_key, n > 50 as is_recorded,
            timestamp '2024-01-01' as month_start, month_start as icu_in_at, icu_in_at + if(is_recorded, 1, 0) * interval '1' day as observed_at
          from range(1, 101) as numbers (n)
    expect:
      rows: []
