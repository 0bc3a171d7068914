-- Which marts does this warehouse hold?
with marts as (
    select schema_name, table_name, column_count, comment from duckdb_tables()
    union all
    select schema_name, view_name, column_count, comment from duckdb_views()
)

select
    schema_name || '.' || table_name as mart,
    column_count,
    trim(regexp_extract(comment, '^.*?(\.\s|$)', 0, 's'), e' \n') as description
from marts
where schema_name in (select source from meta.sources)
order by mart
