# profiles.yml, for plain dbt, and profiles/profiles.yml, for the package, are copies: Windows clones have no links.
sepsis_warehouse:
  target: duckdb
  outputs:
    duckdb: &duckdb
      type: duckdb
      path: "{{ env_var('SEPSIS_DB', 'warehouse.duckdb') }}"
      # DuckDB spreads each query over every core, and a second model keeps them busy while dbt prepares the next.
      threads: "{{ (1 if env_var('SEPSIS_THREADS', '') or env_var('SEPSIS_MEMORY_LIMIT', '') else 2) | as_number }}"
      # Otherwise a run inside another program leaves the file locked.
      keep_open: "{{ env_var('SEPSIS_KEEP_OPEN', 'False') | as_bool }}"
      # The plugin reads the raw files, and names the database `warehouse` whatever its file is called.
      # dbt takes that name only from this list, where it then finds it already attached.
      plugins: [{module: sepsis_warehouse.warehouse.dbt_plugin}]
      database: warehouse
      attach: [{path: ":memory:", alias: warehouse}]
      config_options:
        autoinstall_known_extensions: false
    # For compiling and linting without any data.
    scratch:
      <<: *duckdb
      path: ":memory:"
    # Spark on this machine. See docs/spark.md.
    spark:
      type: spark
      method: session
      host: localhost
      schema: default
      threads: 2
      server_side_parameters:
        spark.master: "local[{{ env_var('SEPSIS_THREADS', '*') }}]"
        spark.driver.memory: "{{ env_var('SEPSIS_SPARK_MEMORY', '4g') }}"
        # Patient data stays on the machine.
        spark.driver.bindAddress: 127.0.0.1
        spark.driver.host: 127.0.0.1
        spark.ui.enabled: "false"
        spark.ui.showConsoleProgress: "false"
        spark.log.level: ERROR
        # Every run registers the Parquet directories again, so there is no metastore to keep.
        spark.sql.catalogImplementation: in-memory
        spark.sql.warehouse.dir: "{{ env_var('SEPSIS_SPARK_DIR', 'target') }}/catalog"
        # MIMIC's times have no zone and no daylight saving.
        spark.sql.session.timeZone: UTC
        spark.sql.timestampType: TIMESTAMP_NTZ
        spark.sql.shuffle.partitions: "16"
