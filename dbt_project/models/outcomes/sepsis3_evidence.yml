models:
  - name: sepsis3_evidence
    description: >
      Why each stay is or is not septic. One row per episode and SOFA component; a stay with no episode has
      one row, with its first new antibiotic and culture, if any.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key], nullable: [episode_number, component]}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: is_sepsis
        data_type: boolean
        description: The stay's label. NULL if it is not evaluable.
      - name: episode_number
        data_type: integer
        description: Number of the episode in the stay; NULL if it has none.
      - name: verdict
        data_type: string
        description: What this episode, or the lack of one, means for the label.
      - name: suspected_at
        data_type: timestamp
        description: The earlier of antibiotic_at and culture_at.
      - name: time_precision
        data_type: string
        description: minute if suspected_at was recorded with a time; culture_time if a date took the time of that day's culture; day if it is the start of a day.
      - name: antibiotic
        data_type: string
        description: Generic name of the antibiotic.
      - name: antibiotic_at
        data_type: timestamp
        description: Its first dose.
      - name: specimen
        data_type: string
        description: The cultured specimen.
      - name: culture_at
        data_type: timestamp
        description: When it was taken.
      - name: baseline_hour
        data_type: integer
        description: The ICU hour that gives the baseline (h); NULL if the baseline is zero by option or from before admission.
      - name: baseline_sofa
        data_type: integer
        description: The baseline (points).
      - name: rise_hour
        data_type: integer
        description: The first ICU hour that qualifies or, if none does, the first with the largest rise (h).
      - name: sofa
        data_type: integer
        description: SOFA in rise_hour (points).
      - name: rests_on_first_measurement
        data_type: boolean
        description: Whether the episode qualifies only through what a component showed when first measured.
      - name: component_number
        data_type: integer
        description: Number of the component in SOFA's usual order, for sorting.
      - name: component
        data_type: string
        description: The SOFA component.
      - name: baseline_points
        data_type: integer
        description: Its share of the baseline (points).
      - name: points
        data_type: integer
        description: Its score in rise_hour (points).
      - name: points_risen
        data_type: integer
        description: points minus baseline_points (points).
      - name: baseline_values
        data_type: string
        description: The measurements behind baseline_points; NULL if there were none.
      - name: rise_values
        data_type: string
        description: The measurements behind points; NULL if there were none.
