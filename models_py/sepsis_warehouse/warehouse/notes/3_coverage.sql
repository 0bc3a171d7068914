-- Where each record type is missing. An export with no diagnoses at all needs no reminder.
select
    format(
        'Not covered: {}, for {:,} stays{}. $source.coverage has the hospitals, units and months.',
        replace(record_type, '_', ' '),
        sum(uncovered_stay_count)::bigint,
        coalesce(strftime(min(month), ' admitted from %Y-%m') || strftime(max(month), ' to %Y-%m'), '')
    ) as note
from $source.coverage
where uncovered_stay_count > 0 and record_type <> 'diagnoses'
group by record_type
order by record_type
