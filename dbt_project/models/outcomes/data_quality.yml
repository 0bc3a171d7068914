models:
  - name: data_quality
    description: >
      One row per variable and reason, counting what was done with its records. The rows with a source_table add up to the
      rows of that input table.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, variable, action, reason], nullable: [source_table]}}
    columns:
      - name: source
        data_type: string
        description: The source, or the schema for all of its sources together.
      - name: variable
        data_type: string
        description: The variable or kind of record.
      - name: action
        data_type: string
        description: kept, converted, assumed, dropped or unused; or unresolved, for an input row that may make a label NULL; or unknown, for a value that the dictionary has never seen; or missing, for a part of SOFA that the source has no data for.
      - name: reason
        data_type: string
        description: Why. For an unknown value, the value and what was done with it.
      - name: value_count
        data_type: bigint
        description: Count of records.
      - name: source_table
        data_type: string
        description: The input table, where the row counts that table's rows. NULL where it counts what a clinical rule did with a variable.
