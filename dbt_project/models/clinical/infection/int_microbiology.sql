-- One row per microbiology result. `kind` is blood, clinical or, for screens, serology and the like, other.
-- A test can rule its specimen out: only the test tells a surveillance swab from a wound swab. Where the specimen
-- is unspecified, the test decides, or else whether the source records only cultures.
-- An organism that is not in the dictionary leaves is_positive NULL.
with results as (
    select * from {{ ref('core_cultures') }}
),

specimens as (
    select
        recorded.specimen,
        listed.kind is null as is_unknown,
        coalesce(listed.kind, matched.meaning) as kind
    from (select distinct specimen from results) as recorded
    left join {{ source('dictionary', 'specimens') }} as listed
        on {{ normalize_text('recorded.specimen') }} = {{ normalize_text('listed.specimen') }}
    left join {{ select_pattern_matches('specimen', 'select distinct specimen from results') }} as matched on recorded.specimen = matched.text
    where {{ normalize_text('recorded.specimen') }} is not null
),

tests as (
    select
        recorded.test_name,
        listed.kind
    from (select distinct test_name from results) as recorded
    left join {{ source('dictionary', 'microbiology_tests') }} as listed
        on {{ normalize_text('recorded.test_name') }} = {{ normalize_text('listed.test_name') }}
    where {{ normalize_text('recorded.test_name') }} is not null
),

recorded_organisms as (
    select organism, {{ tokenize_text('organism') }} || ' ' as words
    from (select distinct organism from results) as recorded
    where {{ normalize_text('organism') }} is not null
),

listed_organisms as (
    select is_growth, {{ tokenize_text('name_start') }} || ' ' as words from {{ source('dictionary', 'organisms') }}
),

organisms as (
    select
        recorded.organism,
        min(listed.is_growth) as is_growth
    from recorded_organisms as recorded
    left join listed_organisms as listed on left(recorded.words, length(listed.words)) = listed.words
    group by recorded.organism
)

select
    results.source,
    results.patient_key,
    results.taken_at,
    results.is_timed,
    results.specimen,
    results.test_name,
    results.organism,
    case
        when tests.kind not in ('blood', 'clinical') then 'other'
        when specimens.kind in ('blood', 'clinical') then specimens.kind
        when specimens.kind <> 'unspecified' then 'other'
        when tests.kind is not null then tests.kind
        when results.is_culture and lower(results.specimen) like '%blood%' then 'blood'
        when results.is_culture then 'clinical'
        else 'other'
    end as kind,
    case when organisms.organism is null then results.is_positive else organisms.is_growth end as is_positive,
    coalesce(specimens.is_unknown, false) as is_specimen_unknown,
    coalesce(specimens.kind, case when results.is_culture then 'clinical' end) as specimen_kind,
    tests.test_name is not null and tests.kind is null as is_test_unknown
from results
left join specimens on results.specimen = specimens.specimen
left join tests on results.test_name = tests.test_name
left join organisms on results.organism = organisms.organism
