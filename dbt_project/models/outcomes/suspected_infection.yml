models:
  - name: suspected_infection
    description: >
      One row per stay and episode of suspected infection, with what SOFA did in its window.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, episode_number]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('stays')", field: stay_key}}
      - expression_is_true: {name: an_episode_qualifies_by_two_points, arguments: {condition: "qualifies = coalesce(sofa - baseline_sofa >= 2, false)"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: episode_number
        data_type: integer
        description: Count of the stay's episodes so far; 1 is the first.
      - name: suspected_at
        data_type: timestamp
        description: The earlier of antibiotic_at and culture_at.
      - name: suspected_hour
        data_type: integer
        description: The ICU hour of suspected_at (h); negative before admission.
      - name: time_precision
        data_type: string
        description: minute if suspected_at was recorded with a time; culture_time if a date took the time of that day's culture; day if it is the start of a day.
      - name: antibiotic
        data_type: string
        description: Generic name of the antibiotic in the episode's first pair.
      - name: antibiotic_at
        data_type: timestamp
        description: Its first dose.
      - name: is_administration
        data_type: boolean
        description: Whether that dose was charted as given, not only prescribed.
      - name: specimen
        data_type: string
        description: The specimen in the episode's first pair.
      - name: culture_at
        data_type: timestamp
        description: When it was taken.
      - name: is_culture_positive
        data_type: boolean
        description: Whether it grew an organism, which is known only days later.
      - name: prior_platelets
        data_type: double
        description: Last platelet count in the year before the window opens, under the lowest baseline (10³/µL).
      - name: prior_bilirubin
        data_type: double
        description: Last bilirubin in the year before the window opens, under the lowest baseline (mg/dL).
      - name: prior_creatinine
        data_type: double
        description: Last creatinine in the year before the window opens, under the lowest baseline (mg/dL).
      - name: baseline_hour
        data_type: integer
        description: The ICU hour that gives the baseline (h); NULL if the baseline is zero by option or from before admission.
      - name: baseline_sofa
        data_type: integer
        description: The baseline that rise_hour is compared with (points).
      - name: rise_hour
        data_type: integer
        description: The first ICU hour that qualifies or, if none does, the first with the largest rise (h). NULL if the window holds no ICU hour.
      - name: sofa
        data_type: integer
        description: SOFA in rise_hour (points).
      - name: sofa_rise
        data_type: integer
        description: sofa minus baseline_sofa (points).
      - name: qualifies
        data_type: boolean
        description: Whether SOFA rose by 2 or more, and the episode does not continue an earlier stay's sepsis.
      - name: is_sepsis_episode
        data_type: boolean
        description: Whether this episode gives the stay its label.
      - name: sofa_rise_at
        data_type: timestamp
        description: The end of rise_hour, if the episode qualifies.
      - name: onset_at
        data_type: timestamp
        description: Onset under the option onset, if the episode qualifies.
      - name: onset_hour
        data_type: integer
        description: The ICU hour of that onset (h).
      - name: is_onset_on_admission
        data_type: boolean
        description: Whether onset_hour is below the option admission_grace_hours.
      - name: rests_on_first_measurement
        data_type: boolean
        description: Whether the episode qualifies only through what a component showed when first measured.
      - name: unknown_reason
        data_type: string
        description: The kind of unresolved record that could change whether the episode qualifies, if there is one.
      - name: continues_earlier_sepsis
        data_type: boolean
        description: Whether the episode's window overlaps that of sepsis before a transfer to this stay, where it is counted.
      - name: earliest_onset_hour
        data_type: integer
        description: The earliest ICU hour of onset that unresolved records allow this episode (h). NULL if they give it none.
