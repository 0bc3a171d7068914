{# Letters of any script and digits alone, in lower case, so that "P.O." and "po" are one value. NULL if there are none. #}
{% macro normalize_text(text) -%}
    nullif({{ replace_all('lower(' ~ text ~ ')', "'[^a-z0-9À-ῼぁ-ퟣ]+'", "''") }}, '')
{%- endmacro %}


{# Lower-case Latin text without its diacritics and ligatures, so that "céfotaxime" is "cefotaxime". #}
{% macro fold_accents(text) -%}
    replace(replace(replace(translate(
        {{ replace_all(text, "'[\u0300-\u036f]'", "''") }},
        'àáâãäåăąçćčďđðèéêëėęěğìíîïıłľñńňòóôõöøőřśşšșţťțùúûüůűýÿźżž',
        'aaaaaaaacccdddeeeeeeegiiiiillnnnooooooorsssstttuuuuuuyyzzz'
    ), 'ß', 'ss'), 'æ', 'ae'), 'œ', 'oe')
{%- endmacro %}


{# In lower case, without accents and with a space before each word, so that `contains` finds the start of a word. #}
{% macro tokenize_text(text) -%}
    {{ replace_all("' ' || " ~ fold_accents('lower(' ~ text ~ ')'), "'[^a-z0-9%À-ῼぁ-ퟣｦ-ﾟ]+'", "' '") }}
{%- endmacro %}


{#
    A relation with the `meaning` of each `text` of a query that a pattern of this list matches. The first pattern decides.
    Case and accents are ignored.
#}
{% macro select_pattern_matches(list, texts) -%}
    (
        select folded.text, nullif({{ latest_value("coalesce(patterns.meaning, '')", '-patterns.position') }}, '') as meaning
        from (
            select raw_texts.text, {{ fold_accents('lower(raw_texts.text)') }} as folded_text from ({{ texts }}) as raw_texts (text)
        ) as folded
        inner join (
            select listed.position, listed.meaning, {{ fold_accents('listed.pattern') }} as pattern
            from {{ source('dictionary', 'patterns') }} as listed
            where listed.list = '{{ list }}'
        ) as patterns on regexp_extract(folded.folded_text, patterns.pattern, 0) <> ''
        group by folded.text
    )
{%- endmacro %}
