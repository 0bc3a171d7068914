-- The raw tables that still have as many rows as were loaded.
select relation, files_fingerprint from meta.raw_tables
inner join duckdb_tables() on relation = schema_name || '.' || table_name
where estimated_size = rows_kept
