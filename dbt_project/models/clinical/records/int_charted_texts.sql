-- One row per variable and text as it was charted, with its meaning: NULL if the dictionary has none.
select distinct
    charted.variable,
    charted.charted_text,
    coalesce(texts.meaning, devices.meaning) as meaning,
    -- As a ventilator's mode, CPAP is mostly given through a tube.
    case when charted.variable <> 'ventilator_mode' or lower(charted.charted_text) <> 'cpap' then kinds.meaning end as device,
    texts.meaning is null as is_unknown
from {{ ref('int_text_counts') }} as charted
left join {{ source('dictionary', 'charted_texts') }} as texts
    on charted.variable = texts.variable and {{ normalize_text('charted.charted_text') }} = {{ normalize_text('texts.text') }}
left join {{ select_pattern_matches('oxygen_device', "select distinct charted_text from " ~ ref('int_text_counts')) }} as devices
    on charted.variable = 'oxygen_device' and charted.charted_text = devices.text
left join {{ select_pattern_matches('respiratory_device', "select distinct charted_text from " ~ ref('int_text_counts')) }} as kinds
    on charted.charted_text = kinds.text
where {{ normalize_text('charted.charted_text') }} is not null
