-- Numbers and dates as people and spreadsheets write them. Every `text` is trimmed, and NULL if missing.
-- A cell with two readings is `is_ambiguous`; a cell that only one convention can read names it as `evidence`.

create macro number_pattern(mark, grouping_mark) as
    '[-+−]?(?:(?:[1-9]\d{0,2}(?:[' || grouping_mark || '''’\pZ]\d{3})+|\d+)(?:[' || mark || ']\d*)?|[' || mark || ']\d+)'
    || '(?:[eE][-+]?\d{1,3})?';

-- A result beyond an analyser's range, such as <0.01, is read as that limit.
create macro strip_limit_sign(text) as regexp_replace(text, '^(?:[<>]=?|[≤≥])[\s\pZ]*([-−.,0-9])', '\1');

create macro extract_leading_number(text, mark, grouping_mark) as
    regexp_extract(text, '^(' || number_pattern(mark, grouping_mark) || ')(?:\D|$)', 1);

-- `cells` has text, has_limits and data_type: double, bigint, integer, optional_number (NULL unless the whole text
-- is a number) or leading_number (the number that the text starts with, and the `suffix` after it).
create macro parse_numbers(cells, decimal_mark) as table
with unsigned as (
    select data_type, case when has_limits then strip_limit_sign(text) else text end as text
    from query_table(cells)
),

numerals as (
    select
        *,
        case
            when data_type = 'leading_number'
                -- One is a prefix of the other, so the greater is the longer.
                then nullif(greatest(extract_leading_number(text, '.', ','), extract_leading_number(text, ',', '.')), '')
            else text
        end as numeral
    from unsigned
),

matched as (
    select
        *,
        regexp_full_match(numeral, number_pattern('.', ',')) as fits_point,
        regexp_full_match(numeral, number_pattern(',', '.')) as fits_comma
    from numerals
),

normalized as (
    select
        *,
        case
            when fits_comma and (decimal_mark = ',' or not fits_point)
                then translate(regexp_replace(numeral, '[.''’\pZ]', '', 'g'), ',−', '.-')
            when fits_point then replace(regexp_replace(numeral, '[,''’\pZ]', '', 'g'), '−', '-')
        end as digits
    from matched
),

typed as (
    select
        *,
        try_cast(digits as double) as number,
        case when data_type in ('bigint', 'integer') then try_cast(digits as bigint) end as whole_number
    from normalized
)

select
    case when isfinite(number) then number end as number,
    whole_number,
    case when numeral <> text then ltrim(text[length(numeral) + 1:]) end as suffix,
    case when fits_point <> fits_comma and numeral = text then if(fits_point, '.', ',') end as evidence,
    fits_point and fits_comma and (contains(numeral, '.') or contains(numeral, ',')) as is_ambiguous,
    case
        when text is null or data_type in ('optional_number', 'leading_number') then null
        when number is null then 'is not a number.'
        when not isfinite(number) then 'is too large.'
        when data_type = 'double' then null
        when try_cast(regexp_extract(digits, '[eE](.+)', 1) as integer) > length(regexp_extract(digits, '\.(\d*)', 1))
            then 'has been rounded, as spreadsheets do to long numbers. Use the original file.'
        when number <> trunc(number) then 'is not a whole number.'
        when whole_number is null or (data_type = 'integer' and abs(number) >= 2147483648) then 'is too large.'
    end as error
from typed;

-- `cells` has text and data_type: timestamp, or zoned_timestamp, which may have an offset and is then given in UTC.
-- `day_order` is 'day first' or 'month first'. A placeholder such as 9999-12-31 stays as written.
create macro parse_timestamps(cells, day_order) as table
with split as (
    select
        *,
        regexp_extract(
            upper(regexp_replace(text, '[\s\pZ]+', ' ', 'g')),
            '^(?:(\d{4}[-/.]\d\d?[-/.]\d\d?)|(\d\d?)([-/.])(\d\d?)[-/.](\d{4})'
            || '|(\d\d?[-. ]*[A-Z]{3,9}[- ]?\d{4}|[A-Z]{3,9} \d\d?,? \d{4}))'
            || '(?:(?:[T:]|,? )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)? ?([AP]M)?)?'
            || ' ?(Z|UTC|([-+]\d\d)(?::?([0-5]\d))?)?$',
            [
                'year_first', 'part_1', 'separator', 'part_2', 'year', 'named_month',
                'hour', 'minute', 'second', 'fraction', 'meridiem', 'zone', 'zone_hours', 'zone_minutes'
            ]
        ) as parts
    from query_table(cells)
),

fields as (
    select
        *,
        try_cast(parts.part_1 as integer) as part_1,
        try_cast(parts.part_2 as integer) as part_2,
        try_cast(parts.hour as integer) as written_hour,
        case
            when parts.hour <> '' and parts.zone <> ''
                then coalesce(try_cast(parts.zone_hours as integer), 0) * 60
                + coalesce(try_cast(parts.zone_hours[1] || parts.zone_minutes as integer), 0)
        end as offset_minutes
    from split
),

typed as (
    select
        *,
        case
            when parts.year_first <> '' then try_strptime(translate(parts.year_first, '/.', '--'), '%Y-%m-%d')
            when parts.named_month <> ''
                then try_strptime(regexp_replace(parts.named_month, '[-.]| ', '', 'g'), ['%d%b%Y', '%d%B%Y', '%b%d,%Y', '%B%d,%Y'])
            -- No country writes month.day.year.
            when day_order = 'month first' and parts.separator <> '.'
                then try_strptime(concat_ws('-', parts.year, part_1, part_2), '%Y-%m-%d')
            else try_strptime(concat_ws('-', parts.year, part_2, part_1), '%Y-%m-%d')
        end
        + to_microseconds(epoch_us(try_cast(concat(
            case
                when parts.meridiem <> '' and written_hour <= 12 then written_hour % 12 + if(parts.meridiem = 'PM', 12, 0)
                else coalesce(written_hour, 0)
            end,
            ':', lpad(parts.minute, 2, '0'), ':', lpad(parts.second, 2, '0'), '.', rpad(parts.fraction, 6, '0')
        ) as time))) as local_time
    from fields
)

select
    case
        when offset_minutes <> 0 and year(local_time) between 1901 and 2999 then local_time - to_minutes(offset_minutes)
        else local_time
    end as time,
    case when local_time is not null then written_hour is not null end as is_timed,
    case when local_time is not null then offset_minutes end as offset_minutes,
    case when part_1 > 12 then 'day first' when part_2 > 12 then 'month first' end as evidence,
    part_1 <> part_2 and parts.separator <> '.' as is_ambiguous,
    case
        when text is null or regexp_matches(text, '(?i)^(0000-00-00|[-+]?infinity$)') then null
        when concat(parts.year_first, parts.year, parts.named_month) = ''
            then 'is not a date with a four-digit year. Write dates as 2130-02-04 16:30:00.'
        when local_time is null or year(local_time) < 1 or abs(offset_minutes) > 14 * 60 then 'is not a date that exists.'
        when data_type = 'timestamp' and offset_minutes <> 0
            then 'is not a date in local time: this source has no offsets from UTC.'
    end as error
from typed;

-- The same results several times quicker, for a batch in which every cell `is_plain`.
create macro parse_numbers_if_plain(cells, decimal_mark) as table
select
    try_cast(text as double) as number,
    case when data_type in ('bigint', 'integer') then try_cast(text as bigint) end as whole_number,
    null::varchar as suffix,
    case when contains(text, '.') then regexp_full_match(text, '-?[1-9]\d{0,2}\.\d{3}') else false end as is_ambiguous,
    case when contains(text, '.') and not is_ambiguous then '.' end as evidence,
    null::varchar as error,
    case
        when data_type in ('bigint', 'integer') then regexp_full_match(text, '-?\d{1,9}')
        else decimal_mark <> ',' and regexp_full_match(text, '-?(\d{1,30}|\d{0,30}\.\d+|\de-\d\d)')
    end as is_plain
from query_table(cells);

create macro parse_timestamps_if_plain(cells, day_order) as table
select
    try_cast(text as timestamp) as time,
    case when text is not null then contains(text, ':') end as is_timed,
    null::integer as offset_minutes,
    false as is_ambiguous,
    null::varchar as evidence,
    null::varchar as error,
    text is null or (time is not null and regexp_full_match(text, '[1-9]\d{3}-\d\d-\d\d([ T]\d\d:\d\d(:\d\d)?)?')) as is_plain
from query_table(cells);
