-- The columns of stay_summary in the schema $schema.
select column_name as "column", data_type, comment as description
from duckdb_columns()
where schema_name = $schema and table_name = 'stay_summary'
order by column_index
