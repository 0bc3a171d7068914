-- One row per source and recorded drug name that is or may be an antibacterial's, with its generic name and its kind.
-- A name that drug_names lists is decided there, and any other by its words. A name with no row is known to be something else.
-- In a source of drug_vocabularies, a name is undecided only if it has an antibacterial's stem and is not recognised.
-- In any other source it is undecided unless the dictionary knows each of its ingredients. `other` is a user's own decision.
with recorded as (
    select distinct source, coalesce(drug, '') as drug from {{ ref('core_medications') }}
),

with_next_kind as (
    select
        *,
        lead(kind) over (partition by drug order by word_index nulls last) as next_kind,
        max(kind = 'drug') over (partition by drug) as has_other_drug
    from {{ ref('int_drug_words') }}
),

-- A conjunction starts the next ingredient. So does a slash, except in a strength such as "mg/ml".
words as (
    select
        *,
        count(case when kind = 'conjunction' or (kind = 'slash' and coalesce(next_kind, '') <> 'descriptor') then 1 end) over (
            partition by drug order by word_index nulls last
        ) as ingredient_index
    from with_next_kind
),

-- Next to a known drug an unknown word is a brand or a form. Next to a salt or a fluid, it may be the drug itself.
-- An unknown word in another script shows no stem, so it may be an antibacterial at any position.
ingredients as (
    select
        drug,
        max(is_suspect) as is_suspect,
        max(kind is null and regexp_extract(word, '[^a-z0-9]', 0) <> '') as is_foreign,
        count(case when kind in ('drug', 'vehicle') then 1 end) > 0 as is_known,
        count(case when kind is null or is_antibacterial then 1 end) > 0 and count(case when kind = 'drug' then 1 end) = 0 as is_unknown
    from words
    group by drug, ingredient_index
),

other_drugs as (
    select
        drug,
        max(is_suspect) as is_suspect,
        max(is_known) and not max(is_unknown or is_suspect or is_foreign) as is_other_drug
    from ingredients
    group by drug
),

-- An abbreviation or an enzyme inhibitor is `secondary`: it names the drug only if no other word does.
ranked_antibacterials as (
    select
        drug,
        coalesce(antibiotic, common_spelling) as antibiotic,
        antibiotic is null as is_generic_name_unknown,
        case when kind = 'secondary' then 'systemic' else kind end as kind,
        max(kind = 'local') over (partition by drug) as is_local,
        row_number() over (
            partition by drug
            order by
                antibiotic is null nulls last,
                kind = 'secondary' nulls last,
                kind = 'other_use' nulls last,
                coalesce(antibiotic, common_spelling) nulls last,
                kind nulls last
        ) as word_rank
    from words
    where is_antibacterial and not (kind = 'secondary' and coalesce(has_other_drug, false))
),

antibacterials as (
    select *, {{ tokenize_text('drug') }} || ' ' as words from ranked_antibacterials where word_rank = 1
),

form_words as (
    select
        forms.kind,
        case when forms.match_type = 'suffix' then trim({{ tokenize_text('forms.word') }}) else {{ tokenize_text('forms.word') }} end
        || case when forms.match_type in ('word', 'suffix') then ' ' else '' end as word
    from {{ source('dictionary', 'non_systemic_forms') }} as forms
),

forms as (
    select
        antibacterials.drug,
        min(nullif(form_words.kind, 'needs_route')) as kind
    from antibacterials
    inner join form_words on contains(antibacterials.words, form_words.word)
    group by antibacterials.drug
),

classified as (
    select
        recorded.source,
        recorded.drug,
        coalesce(listed.antibiotic, antibacterials.antibiotic) as antibiotic,
        listed.kind is null and coalesce(antibacterials.is_generic_name_unknown, false) as is_generic_name_unknown,
        case
            when listed.kind is not null then listed.kind
            when antibacterials.is_local then 'local'
            when forms.kind is not null then forms.kind
            when forms.drug is not null and antibacterials.kind = 'systemic' then 'needs_route'
            when antibacterials.kind is not null then antibacterials.kind
            when other_drugs.is_suspect then 'undecided'
            when vocabularies.source is not null or other_drugs.is_other_drug or recorded.drug = 'other' then 'not_antibacterial'
            else 'unknown'
        end as kind
    from recorded
    left join {{ source('dictionary', 'drug_names') }} as listed
        on {{ normalize_text('recorded.drug') }} = {{ normalize_text('listed.drug') }}
    left join antibacterials on recorded.drug = antibacterials.drug
    left join forms on recorded.drug = forms.drug
    left join other_drugs on recorded.drug = other_drugs.drug
    left join {{ source('dictionary', 'drug_vocabularies') }} as vocabularies on recorded.source = vocabularies.source
)

select
    classified.source,
    classified.drug,
    classified.antibiotic,
    case when classified.kind = 'unknown' then 'undecided' else classified.kind end as kind,
    classified.kind in ('unknown', 'undecided') or (classified.is_generic_name_unknown and classified.kind = 'systemic') as is_unknown,
    classified.kind in ('unknown', 'undecided') as is_undecided
from classified
left join {{ select_pattern_matches('infusion', "select distinct drug from classified where kind = 'unknown'") }} as pressors
    on classified.drug = pressors.text and classified.kind = 'unknown'
where classified.kind <> 'not_antibacterial' and pressors.meaning is null
