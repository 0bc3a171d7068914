select schema_name || '.' || table_name, list(column_name order by column_index)
from duckdb_columns()
where not internal
group by all
