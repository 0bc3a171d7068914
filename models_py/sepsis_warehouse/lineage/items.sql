-- Each variable's item ids, as one line of text for each raw table.
select variable, list(items order by items)
from (
    select
        variable,
        format('raw_{}.{}: {}', release, source_table, string_agg(item_id, ', ' order by item_id)) as items
    from dictionary.items
    group by variable, release, source_table
)
group by variable
