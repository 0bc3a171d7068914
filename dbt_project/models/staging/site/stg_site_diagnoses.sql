-- An extract has no diagnoses, so its comorbidities are unknown.
select
    cast(null as bigint) as admission_number,
    cast(null as integer) as icd_version,
    cast(null as string) as icd_code,
    cast(null as boolean) as is_primary
where false
