-- A digest of what a build would repair: a dropped table, added or deleted raw rows, or the changes of a `dbt run`.
with existing as (
    select schema_name || '.' || table_name as relation, estimated_size as row_count from duckdb_tables()
    union all
    select schema_name || '.' || view_name, null from duckdb_views()
),

facts as (
    select concat_ws(' ', relation, fingerprint, built_from) as fact
    from meta.models where replace(relation, '"', '') in (select relation from existing)
    union all
    select concat_ws(' ', relation, files_fingerprint, fingerprint, row_count)
    from meta.raw_tables inner join existing using (relation)
    union all
    select concat_ws(' ', source, name, value) from meta.source_options
    union all
    select concat_ws(' ', source, release, is_synthetic) from meta.sources
)

select md5(string_agg(fact, ',' order by fact)) from facts
