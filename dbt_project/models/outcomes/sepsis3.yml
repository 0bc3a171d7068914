models:
  - name: sepsis3
    description: >
      One row per ICU stay, with its Sepsis-3 label. sepsis3_evidence shows the reasons.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('stays')", field: stay_key}}
      - expression_is_true: {name: cases_and_only_cases_have_an_onset, arguments: {condition: "coalesce(is_sepsis, false) = (onset_at is not null)"}}
      - expression_is_true: {name: every_null_label_has_a_reason, arguments: {condition: "(is_sepsis is null) = (unknown_reason is not null)"}}
      - expression_is_true: {name: every_case_was_suspected, arguments: {condition: "is_suspected or not is_sepsis"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: is_sepsis
        data_type: boolean
        description: Whether SOFA rose by 2 or more around an episode of suspected infection. NULL if the records cannot tell; unknown_reason says why.
      - name: is_suspected
        data_type: boolean
        description: Whether the stay has any episode of suspected infection. NULL if its record could not show one.
      - name: episode_number
        data_type: integer
        description: Number of the episode that makes the stay septic, else of its first.
      - name: suspected_at
        data_type: timestamp
        description: The time of that episode.
      - name: time_precision
        data_type: string
        description: minute if suspected_at was recorded with a time; culture_time if a date took the time of that day's culture; day if it is the start of a day.
      - name: sofa_rise_at
        data_type: timestamp
        description: The end of the first hour in which SOFA was 2 or more above its baseline.
      - name: onset_at
        data_type: timestamp
        description: Onset under the option onset.
      - name: onset_hour
        data_type: integer
        description: The ICU hour in which the rise or the suspicion fell (h); negative before admission.
      - name: baseline_sofa
        data_type: integer
        description: The baseline that SOFA rose from (points).
      - name: sofa_at_rise
        data_type: integer
        description: SOFA at sofa_rise_at (points).
      - name: is_septic_on_admission
        data_type: boolean
        description: Whether onset_hour is below the option admission_grace_hours. NULL if an unresolved record could change that.
      - name: rests_on_first_measurement
        data_type: boolean
        description: Whether the rise would fall short without what a component showed when first measured.
      - name: first_episode_onset_at
        data_type: timestamp
        description: What onset_at would be under episodes=first.
      - name: first_episode_onset_hour
        data_type: integer
        description: What onset_hour would be under episodes=first (h).
      - name: is_by_antibiotics_alone
        data_type: boolean
        description: Whether this label needed no culture (cultures=none). That is not the Sepsis-3 definition of suspected infection.
      - name: unknown_reason
        data_type: string
        description: Why is_sepsis is NULL. dictionary.unknown_reasons explains each reason and what to do about it.
        data_tests:
          - relationships: {arguments: {to: "source('dictionary', 'unknown_reasons')", field: reason}}
      - name: is_onset_resolved
        data_type: boolean
        description: >
          False if an unresolved record could give an earlier onset, or change an episode up to the one that gives it.
          The prediction cohort excludes such a case. NULL without sepsis.
