models:
  - name: coverage
    description: >
      One row per hospital, care unit, month and record type, saying whether the source supplies such records there.
      What rests on a type that is not covered is NULL.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, hospital, care_unit, record_type], nullable: [month]}}
      - expression_is_true: {name: recorded_stays_are_among_the_expected, arguments: {condition: "recorded_stay_count <= stay_count"}}
    columns:
      - name: source
        data_type: string
        description: The source, or the schema for all of its sources together.
      - name: hospital
        data_type: string
        description: The hospital.
      - name: care_unit
        data_type: string
        description: The stay's first ICU, or unknown.
      - name: month
        data_type: date
        description: The first day of the month of ICU admission. NULL where the source's dates are shifted.
      - name: record_type
        data_type: string
        description: A row of dictionary.record_types, such as cultures or vasopressors.
      - name: stay_count
        data_type: bigint
        description: Count of stays that are expected to have such a record; for cultures, those that start antibiotics.
      - name: recorded_stay_count
        data_type: bigint
        description: Count of those stays that have one.
      - name: is_covered
        data_type: boolean
        description: False if the type is missing beyond chance here. Small strata are pooled by hospital, unit and period.
      - name: uncovered_stay_count
        data_type: bigint
        description: Count of stays for which the type is not covered. In a covered stratum, they are those at the edge of a gap.
