-- One row per drug. The two placeholders are the compiled queries for antibacterials and for vasopressors.
select
    drug,
    case
        when kind in ('systemic', 'needs_route') then 'antibacterial'
        when meaning is not null then 'vasopressor'
        when is_undecided then 'undecided'
        when kind is not null then 'non_systemic'
        else 'other'
    end as category,
    case when category = 'vasopressor' then meaning else antibiotic end as generic_name
from core.medications
left join ({0}) as drug_names using (drug)
left join ({1}) as vasopressors on drug = vasopressors.text
