-- One row per word of each recorded drug name, with the `kind` that the dictionary gives it: NULL if it has no entry.
-- A name takes precedence over a suffix, and then the longest entry does. An ATC code is one word, with the index 0.
-- A word is suspect if it is not known as an antibacterial's, but has a stem of one that its entry does not explain.
{{ config(materialized='ephemeral') }}
{%- set max_word_count = 80 %}
{%- set stems = "'^(cef|ceph|kef)|c[iy]ll?in|c[yi][ck]lin|m[yi][cs][iy]n|o(x|ks)a[cs][iy]n|kacin|penem|ba[ck]tam|vancin|planin|zolid'" %}

with folded_names as (
    select drug, {{ tokenize_text('drug') }} || ' ' as words
    from (select distinct coalesce(drug, '') as drug from {{ ref('core_medications') }}) as recorded
),

-- Only a full code counts among other words, since "D10NS" has the shape of a group's code.
coded_names as (
    select
        drug,
        nullif(upper(trim(regexp_extract(words, ' ([a-z][0-9]{2}[a-z]{2}[0-9]{2}|j01[a-z]{0,2}) |^ [a-z][0-9]{2}[a-z]{1,2} $', 0))), '') as atc_code
    from folded_names
),

split_names as (
    select
        drug,
        atc_code,
        {{ split_drug_name("replace(lower(drug), coalesce(lower(atc_code), ' '), ' ')") }} as words
    from coded_names
),

name_words as (
    select
        split_names.drug,
        split_names.words,
        indexes.number as word_index,
        -- The last index represents all further words, which are not read.
        case when indexes.number < {{ max_word_count }} then split_part(split_names.words, ' ', indexes.number + 1) else '...' end as word
    from split_names
    inner join {{ generate_integers(1, max_word_count) }} as indexes
        on indexes.number < length(split_names.words) - length(replace(split_names.words, ' ', ''))
),

entries as (
    select name, match_type, antibiotic, coalesce(kind, 'systemic') as kind, true as is_antibacterial
    from {{ source('dictionary', 'antibiotics') }}
    union all
    select name, match_type, cast(null as string) as antibiotic, coalesce(kind, 'drug') as kind, false as is_antibacterial
    from {{ source('dictionary', 'other_drugs') }}
),

split_entries as (
    select *, {{ get_phonetic_key('words') }} as phonetic_key
    from (select *, trim({{ split_drug_name('name') }}) as words from entries) as split
),

-- An entry of several words is looked up by its first, and the name must then contain its `phrase`.
terms as (
    select
        words,
        antibiotic,
        kind,
        is_antibacterial,
        case when match_type in ('phonetic', 'suffix') and not contains(words, ' ') then match_type else 'literal' end as key_type,
        case
            when contains(words, ' ') then split_part(words, ' ', 1) || ' '
            -- A short key would start unrelated words: that of "sodium" is "cod".
            when match_type = 'phonetic' and length(phonetic_key) < 6 then phonetic_key || ' '
            when match_type in ('phonetic', 'suffix') then phonetic_key
            when match_type = 'word' then words || ' '
            else words
        end as lookup_key,
        case
            when not contains(words, ' ') then ' '
            when match_type = 'word' or regexp_extract(words, '[0-9]$', 0) <> '' then ' ' || words || ' '
            else ' ' || words
        end as phrase
    from split_entries
),

distinct_words as (
    select
        word,
        {{ get_phonetic_key('word') }} as phonetic_key,
        regexp_extract(word, {{ stems }}, 0) as stem
    from (select distinct word from name_words) as listed
),

word_keys as (
    select
        distinct_words.word,
        distinct_words.stem,
        key_lengths.key_type,
        case key_lengths.key_type
            when 'literal' then left(distinct_words.word || ' ', key_lengths.key_length)
            when 'phonetic' then left(distinct_words.phonetic_key || ' ', key_lengths.key_length)
            else right(distinct_words.phonetic_key, key_lengths.key_length)
        end as lookup_key
    from distinct_words
    inner join (select distinct key_type, length(lookup_key) as key_length from terms) as key_lengths
        on key_lengths.key_length <= length(distinct_words.word) + 1
),

word_terms as (
    select word_keys.word, terms.*
    from word_keys
    inner join terms on word_keys.key_type = terms.key_type and word_keys.lookup_key = terms.lookup_key
    -- By its phonetic key alone, "dibenzyline" would end in "cillin".
    where not (terms.key_type = 'suffix' and terms.kind = 'systemic' and terms.antibiotic is null and word_keys.stem = '')
),

matches as (
    select
        name_words.drug,
        name_words.word_index,
        name_words.word,
        word_terms.words as entry,
        word_terms.antibiotic,
        word_terms.kind,
        coalesce(word_terms.is_antibacterial, false) as is_antibacterial,
        row_number() over (
            partition by name_words.drug, name_words.word_index
            order by
                word_terms.key_type = 'suffix' nulls last,
                length(word_terms.lookup_key) + length(word_terms.phrase) desc nulls last,
                word_terms.is_antibacterial desc nulls last,
                word_terms.words nulls last
        ) as match_rank
    from name_words
    left join word_terms on name_words.word = word_terms.word and contains(name_words.words, word_terms.phrase)
),

atc_matches as (
    select
        coded_names.drug,
        coded_names.atc_code,
        listed.antibiotic,
        listed.kind,
        row_number() over (partition by coded_names.drug order by length(listed.code_prefix) desc nulls last) as match_rank
    from coded_names
    left join {{ source('dictionary', 'atc_codes') }} as listed
        on
            left(coded_names.atc_code, 3) = upper(left(listed.code_prefix, 3))
            and contains(coded_names.atc_code, upper(listed.code_prefix))
    where coded_names.atc_code is not null
)

select
    matches.drug,
    matches.word_index,
    matches.word,
    matches.antibiotic,
    -- A drug that is known only by its stem has no generic name. Its spellings share this one.
    min(matches.word) over (partition by distinct_words.phonetic_key) as common_spelling,
    case
        when matches.kind is not null then matches.kind
        when matches.word = 'slash' then 'slash'
        when regexp_extract(matches.word, '^([0-9]+|[a-z%αβγ])$', 0) <> '' then 'descriptor'
    end as kind,
    matches.is_antibacterial,
    not matches.is_antibacterial
    and distinct_words.stem <> ''
    and regexp_extract(coalesce(matches.entry, ''), {{ stems }}, 0) = '' as is_suspect
from matches
inner join distinct_words on matches.word = distinct_words.word
where matches.match_rank = 1

union all

select
    drug,
    0 as word_index,
    atc_code as word,
    antibiotic,
    atc_code as common_spelling,
    case kind when 'not_antibacterial' then 'drug' when 'undecided' then null else kind end as kind,
    coalesce(kind not in ('not_antibacterial', 'undecided'), false) as is_antibacterial,
    false as is_suspect
from atc_matches
where match_rank = 1
