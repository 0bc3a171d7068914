sources:
  - name: site
    schema: raw_site
    description: >
      A hospital's own extract, as docs/own-extract.md describes it. The reader turns times with an offset into UTC,
      and works out the columns that are `derived`, with the help of codes.csv. `X_is_timed` is false for a bare date,
      and `X_offset_minutes` is NULL if no offset was written. A placeholder date, with a year below 1901 or above 2999,
      is stored as written.
    tables:
      - name: stays
        description: One row per ICU stay.
        config:
          meta:
            unique_key: stay_id
            is_stays: true
            sex_column: sex
            stay_span: [stay_id, icu_in_at, icu_out_at]
            refuse:
              - >
                select 'has overlapping stays: ' || earlier || ' and ' || stay_id || ', both of patient ' || patient_id || '.'
                from (
                  select *, max(icu_out_at) over before as ends_at, arg_max(stay_id, icu_out_at) over before as earlier
                  from this where year(icu_in_at) between 1901 and 2999 and year(icu_out_at) between 1901 and 2999
                  window before as (partition by patient_id order by icu_in_at, icu_out_at rows between unbounded preceding and 1 preceding)
                )
                where icu_in_at < ends_at
              - >
                select 'has ages around ' || median(age_years) || '. Give age_years in years.'
                from this having median(age_years) > 120
              # Only H is stored as Male, and only D as Other. Beside H, M is mujer. Beside D alone, U is uomo.
              - >
                select 'has the sexes H and M, or U and D, which differ by language. Write Male and Female.'
                from (select list(sex) as sexes, list(upper(sex)) as letters from this)
                where ('Male' in sexes and 'M' in letters) or ('Other' in sexes and 'U' in letters and 'M' not in letters)
              - >
                select 'has the patient_id ' || patient_id || ', which has been rounded, as spreadsheets do to long numbers. Use the original file.'
                from this where patient_id like '%+%' and patient_id similar to '[0-9]([.,][0-9]{1,9})?[eE][+][0-9]+'
        columns:
          - {name: stay_id, data_type: varchar}
          - &patient_id {name: patient_id, data_type: varchar, config: {meta: {required: true}}}
          - {name: icu_in_at, data_type: timestamp, config: {meta: {read_as: zoned_timestamp, required: true}}}
          - {name: icu_out_at, data_type: timestamp, config: {meta: {read_as: zoned_timestamp}}}
          - name: age_years
            data_type: double
            config:
              meta:
                words:
                  "91.4": [">89", "90+", ">=90", "≥90"]
          - name: sex
            data_type: varchar
            config:
              meta:
                words:
                  F: [w, k, ž, female, woman, weiblich, frau, femme, féminin, feminin, mujer, femenino, feminino, mulher, femmina, donna, vrouw, kvinna, kvinne, kvinde, kobieta]
                  M: [male, man, männlich, maennlich, mann, homme, masculin, hombre, varón, masculino, homem, maschio, uomo, mand, mężczyzna]
                  Male: [h]
                  Other: [d]
                  OTHER: [other, o, x, divers, diverse]
                  UNKNOWN: [unbekannt, inconnu, desconocido, onbekend, sconosciuto]
          - name: admission_id
            data_type: varchar
            config:
              meta:
                optional: true
                aliases: [hadm_id, hospital_admission_id]
                look_alike: "(admission|encounter|hospitali[sz]ation)_?(id|no|number|key)$"
          - name: hospital_in_at
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                aliases: [hospital_admitted_at, hospital_admission_time, hospital_admit_time]
                look_alike: "^hosp.*_in($|_)|^(hosp[a-z]*_?)?admi[st].*(time|date|_at)$"
          - name: hospital_out_at
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                aliases: [hospital_discharged_at, hospital_discharge_time]
                look_alike: "^hosp.*_out($|_)|^(hosp[a-z]*_?)?disch.*(time|date|_at)$"
          - name: died_at
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                aliases: [date_of_death, death_date, death_time, death_datetime, death_at, died_on, dod]
                look_alike: "death|(^|_)(died|dead|deceased|mortality|expired?)($|_)"
          - name: followed_until
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                look_alike: "follow.*(until|end|date|time|_at)|last_(follow|contact|seen)"
          - {name: hospital, data_type: varchar, config: {meta: {optional: true, look_alike: "^hospital_?(id|name|code)$"}}}
          - name: unit
            data_type: varchar
            config:
              meta:
                optional: true
                look_alike: "^(first_)?(care|icu)_?unit$|^unit_?(name|type)$|^ward$"
          - {name: icu_in_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: icu_in_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: icu_out_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: icu_out_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: hospital_in_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: hospital_in_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: hospital_out_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: hospital_out_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: died_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: died_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: followed_until_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: followed_until_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
      - name: events
        description: >
          One row per value. `variable` and `known_unit` are the dictionary's. `number` is the number that `value` starts with,
          and `value_suffix` the text after it, or else the row's `unit` in square brackets if the dictionary lacks that.
        config:
          meta:
            needs_rows: true
            refuse:
              # Staging matches ids that differ in case, leading zeros, a trailing .0 or a prefix.
              - &unmatched_ids >
                with ids as (
                  select *, coalesce(nullif(ltrim(regexp_replace(patient_id, '[.,]0+$|[^0-9]', '', 'g'), '0'), ''), lower(patient_id)) as id_key
                  from (select distinct patient_id, false as is_stay from this union all select patient_id, true from raw_site.stays)
                )
                select 'has no patient_id that is in stays, such as ' || min(patient_id) || '.'
                from ids where not is_stay having not bool_or(id_key in (select id_key from ids where is_stay))
              # A spreadsheet may write midnight as a bare date, but dates alone would show values too early.
              - >
                select 'has dates without a time of day in measured_at. Hourly scores need the time.'
                from this having avg(measured_at_is_timed::integer) < 0.5
              - >
                select
                  'gives the code ''' || code || ''' the unit ''' || mode(unit) filter (is_unknown) || ''', which is not a unit of ' || variable
                  || '. Use one of ' || (select string_agg(unit, ', ' order by position) from dictionary.units where variable = events.variable)
                  || ', or add it to units.csv with --dictionary.'
                from (select *, coalesce(value_suffix = '[' || unit || ']', false) as is_unknown from this where number is not null) as events
                group by code, variable having avg(is_unknown::integer) > 0.1
        columns:
          - *patient_id
          - {name: measured_at, data_type: timestamp, config: {meta: {read_as: zoned_timestamp}}}
          - {name: code, data_type: varchar, config: {meta: {required: true, na_is_text: true}}}
          - {name: value, data_type: varchar, config: {meta: {read_as: leading_number}}}
          - name: unit
            data_type: varchar
            config:
              meta:
                optional: true
                aliases: [units, uom, value_uom, value_unit, result_unit, unit_of_measure]
                look_alike: "(^|_)(value|result|lab|measurement)_?units?$|uom$|einheit"
                words:
                  "": ["-", "--"]
          - name: known_at
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                aliases: [resulted_at, result_time]
                look_alike: "^known|^(result|report|store|available).*(time|date|_at)$"
          - {name: variable, data_type: varchar, config: {meta: {derived: true}}}
          - {name: known_unit, data_type: varchar, config: {meta: {derived: true}}}
          - {name: number, data_type: double, config: {meta: {derived: true}}}
          - {name: value_suffix, data_type: varchar, config: {meta: {derived: true}}}
          - {name: measured_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: measured_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
      - name: medications
        description: >
          One row per dose, order or, with a rate, stretch of an infusion. Drugs and routes are as codes.csv renames them.
          `rate` is NULL if `rate_text` is not a number.
        config: {meta: {needs_rows: true, refuse: [*unmatched_ids]}}
        columns:
          - *patient_id
          - {name: started_at, data_type: timestamp, config: {meta: {read_as: zoned_timestamp}}}
          - {name: drug, data_type: varchar, config: {meta: {na_is_text: true}}}
          - {name: route, data_type: varchar}
          - name: ended_at
            data_type: timestamp
            config:
              meta:
                read_as: zoned_timestamp
                optional: true
                aliases: [end_time, end_at, end_datetime, ends_at, stop_time, stopped_at]
                look_alike: "(^|_)(end|ended|stop|stopped|finish|finished|until)($|_?(time|date|at|dt))"
          - name: rate
            data_type: double
            config:
              meta:
                read_as: optional_number
                optional: true
                aliases: [dose_rate, infusion_rate]
                look_alike: "(^|_|flow)rate($|_(?!u))"
          - name: rate_unit
            data_type: varchar
            config:
              meta:
                optional: true
                aliases: [rate_units, rate_uom, dose_rate_unit, dose_rate_units, infusion_rate_unit]
                look_alike: "rate.*(unit|uom)"
          - {name: rate_text, data_type: varchar, config: {meta: {derived: true}}}
          - {name: started_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: started_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
          - {name: ended_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: ended_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
      - name: cultures
        description: One row per culture. Specimens are as codes.csv renames them.
        config: {meta: {optional: true, refuse: [*unmatched_ids]}}
        columns:
          - *patient_id
          - {name: taken_at, data_type: timestamp, config: {meta: {read_as: zoned_timestamp}}}
          - {name: specimen, data_type: varchar}
          - name: is_positive
            data_type: integer
            config:
              meta:
                optional: true
                aliases: [positive, culture_positive]
                look_alike: "positiv|growth|^(culture_)?result$"
                words:
                  "1": ["true", t, "yes", "y", positive, pos, "+", growth, positiv, positif, positivo, ja, oui]
                  "0": ["false", f, "no", "n", negative, neg, nogrowth, ng, sterile, steril, negativ, négatif, negativo, keinwachstum, nein, non]
                  "": [pending, inprogress, preliminary, unknown, ausstehend]
          - {name: taken_at_is_timed, data_type: boolean, config: {meta: {derived: true}}}
          - {name: taken_at_offset_minutes, data_type: integer, config: {meta: {derived: true}}}
