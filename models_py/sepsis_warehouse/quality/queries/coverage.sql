-- One row per stratum and record type. The types that labels need come first.
select
    coverage.* replace (cast(coverage.month as timestamp) as month),
    types.expected_in
from coverage
inner join dictionary.record_types as types on coverage.record_type = types.record_type
-- An extract has no table of diagnoses to export.
where not (coverage.record_type = 'diagnoses' and 'site' in (from releases))
order by types.position
