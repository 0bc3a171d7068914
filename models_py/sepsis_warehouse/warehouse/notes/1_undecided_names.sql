-- The names that wait for a decision, those that cost most labels first.
with ranked as (
    select
        *,
        row_number() over (order by unknown_label_count desc, stay_count desc, record_count desc, kind asc, name asc) as name_rank
    from $source.undecided_names
    where stay_count > 0
)

select
    case
        when name_rank <= 20
            then format(
                'Undecided {}, in {:,} of the stays, with {:,} left unlabelled: "{}"',
                replace(kind, '_', ' '), stay_count, unknown_label_count, left(name, 200)
            )
        else format('{:,} more undecided names are in $source.undecided_names.', (select count(*) - 20 from ranked))
    end as note
from ranked
where name_rank <= 21
order by name_rank
