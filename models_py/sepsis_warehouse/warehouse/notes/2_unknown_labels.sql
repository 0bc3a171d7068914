-- Why labels are NULL, and what to do about it.
select
    format(
        'is_sepsis is NULL for {:,} stay{}: {}. {}',
        count(*), if(count(*) = 1, '', 's'), reasons.description, reasons.advice
    ) as note
from $source.sepsis3 as sepsis3
inner join dictionary.unknown_reasons as reasons on sepsis3.unknown_reason = reasons.reason
group by reasons.description, reasons.advice
order by count(*) desc, reasons.description asc
