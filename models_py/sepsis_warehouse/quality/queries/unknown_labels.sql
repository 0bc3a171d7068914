-- One row per reason for a NULL label, the costliest first.
select
    coalesce(reasons.description, labels.unknown_reason) as description,
    reasons.advice,
    labels.unknown_reason as reason,
    count(*) as stay_count
from labels
left join dictionary.unknown_reasons as reasons on labels.unknown_reason = reasons.reason
where labels.is_sepsis is null
group by all
order by stay_count desc, reason
