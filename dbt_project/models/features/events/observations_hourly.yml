models:
  - name: observations_hourly
    description: >
      One row per stay and ICU hour, with each variable's latest cleaned value that became known in that hour.
      A value that is stored after a newer measurement is left out.
      Urine is the hour's sum. Labs and weights from the day before admission fall in hour 0.
    config: {schema: marts, contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [stay_key, hour]}}
      - relationships: {arguments: {column_name: stay_key, to: "ref('stays')", field: stay_key}}
      - expression_is_true: {name: sofa_as_known_is_in_range, arguments: {condition: "sofa_as_known between 0 and 24"}}
    columns:
      - name: stay_key
        data_type: bigint
        description: The ICU stay.
      - name: hour
        data_type: integer
        description: Whole hours since ICU admission (h); hour 0 is the first.
      - name: sofa_as_known
        data_type: integer
        description: SOFA from only the values that were stored by the end of the hour (points).
