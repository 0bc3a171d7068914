-- What do a table's columns mean?
-- $table: SCHEMA.TABLE, as the query `tables` lists it
select
    column_name,
    lower(data_type) as data_type,
    trim(comment, e' \n') as description
from duckdb_columns()
where schema_name || '.' || table_name = lower($table)
order by column_index
