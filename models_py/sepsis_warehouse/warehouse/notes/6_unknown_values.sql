-- Other values that the dictionary does not list. Those that nothing recognised come before those that a pattern did.
with ranked as (
    select
        *,
        row_number() over (order by contains(reason, ': taken to be ') asc, value_count desc, variable asc, reason asc) as value_rank
    from $source.data_quality
    where action = 'unknown' and not ends_with(reason, ': undecided')
)

select
    case
        when value_rank <= 20
            then format('Unknown to the dictionary ({}, {:,} record{}): {}', variable, value_count, if(value_count = 1, '', 's'), left(reason, 200))
        else format('{:,} more unknown values are in $source.data_quality, where action = ''unknown''.', (select count(*) - 20 from ranked))
    end as note
from ranked
where value_rank <= 21
order by value_rank
