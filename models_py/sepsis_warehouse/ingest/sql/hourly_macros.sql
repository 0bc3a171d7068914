-- Unrounded, 98.6 °F would be just under 37 °C, on the wrong side of a threshold.
create macro convert_unit(value, shift, factor) as round((value + shift) * factor, 6);

-- 123, p000123 and p000123.psv are all the stay p000123.
create macro get_stay_id(patient) as case
    when regexp_full_match(patient, '[0-9]{1,6}(\.0)?') then 'p' || lpad(split_part(patient, '.', 1), 6, '0')
    else regexp_replace(patient, '\.((psv|csv|tsv)(\.gz)?|parquet)$', '', 'i')
end;

-- Only the challenge's directory names and file names identify its hospitals. A patient's number does not.
create macro get_challenge_hospital(path, name) as coalesce(
    nullif(upper(regexp_extract(path, '(?:^|[^a-z])training[_ -]?set[_ -]?([ab])(\.zip)?[/\\][^/\\]*$', 1, 'i')), ''),
    case
        when not regexp_full_match(name, 'p[0-9]{6}\.[a-zA-Z.]+') then 'unknown'
        when name[2:7] between '000001' and '020643' then 'A'
        when name[2:7] between '100001' and '120000' then 'B'
        else 'unknown'
    end
);
