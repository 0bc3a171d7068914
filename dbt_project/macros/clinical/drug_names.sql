{#
    A drug name as words with one space around each. Numbers are words of their own, and so are the salts that German,
    Dutch and the Nordic languages join to a name. "+" and "&" become the word "and", and "/" becomes "slash".
#}
{% macro split_drug_name(text) -%}
    {%- set with_conjunctions = "replace(replace(translate(lower(" ~ text ~ "), '&µμ×', '+uux'), '+', ' and '), '/', ' slash ')" -%}
    {{ tokenize_text(pad_matches(with_conjunctions, "'[0-9]+|%|natrium|kalium|[ck]al[cs]ium|magnesium'") ~ " || ' '") }}
{%- endmacro %}


{#
    One spelling for the forms that European languages give to a lower-case word: "amoxicillin", "amossicillin" and
    "amoksycylin" all become "amocicilin". Final vowels are removed.
#}
{% macro get_phonetic_key(word) -%}
    {%- set key = namespace(sql="' ' || " ~ word) -%}
    {%- for old, new in [(' es', ' s'), ('ph', 'f'), ('h', ''), ('qu', 'c'), ('kt', 't'), ('ct', 't'), ('ts', 's')] -%}
        {%- set key.sql = 'replace(' ~ key.sql ~ ", '" ~ old ~ "', '" ~ new ~ "')" -%}
    {%- endfor -%}
    {%- set key.sql = 'translate(' ~ key.sql ~ ", 'kszxyjw', 'cccciiv')" -%}
    {%- for letter in 'abccdefgilmnoprt' -%}
        {%- set key.sql = 'replace(' ~ key.sql ~ ", '" ~ letter ~ letter ~ "', '" ~ letter ~ "')" -%}
    {%- endfor -%}
    regexp_replace(trim({{ key.sql }}), '(i?um|[aeio]+)$', '')
{%- endmacro %}
