models:
  - name: attrition
    description: >
      One row per step of the cohort's selection.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, step]}}
      - expression_is_true: {name: attrition_has_no_more_cases_than_stays, arguments: {condition: "cases_remaining <= stays_remaining"}}
    columns:
      - name: source
        data_type: string
        description: The source, or the schema for all of its sources together.
      - name: step
        data_type: integer
        description: Number of the step; 0 is the start.
      - name: criterion
        data_type: string
        description: What a stay needs to remain.
      - name: option_name
        data_type: string
        description: The option that switches the step on or off. NULL for a step that always applies.
      - name: is_applied
        data_type: boolean
        description: Whether it is on.
      - name: stays_excluded
        data_type: bigint
        description: Count of stays that leave at this step.
      - name: stays_remaining
        data_type: bigint
        description: Count of stays left after it.
      - name: cases_remaining
        data_type: bigint
        description: Count of septic stays among them.
