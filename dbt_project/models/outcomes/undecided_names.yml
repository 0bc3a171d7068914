models:
  - name: undecided_names
    description: >
      One row per drug, route or administration event whose meaning is not known, so that it may be an antibiotic dose or a
      vasopressor. Decide it in codes.csv or with --dictionary.
    config: {contract: {enforced: true}}
    data_tests:
      - grain: {arguments: {columns: [source, kind, name]}}
    columns:
      - name: source
        data_type: string
        description: The source, or the schema for all of its sources together.
      - name: kind
        data_type: string
        description: drug, route or administration_event.
      - name: name
        data_type: string
        description: The text as recorded. Empty if the cell was.
      - name: record_count
        data_type: bigint
        description: Count of medication records that it leaves undecided.
      - name: stay_count
        data_type: bigint
        description: Count of stays with such a record in them, or within three days of them.
      - name: unknown_label_count
        data_type: bigint
        description: Count of those stays whose label is NULL because of undecided names, this one among them.
