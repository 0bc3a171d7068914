sources:
  - name: dictionary
    description: The CSV files of dbt_project/dictionary, one table each. `position` is the row's place in its file.
    tables:
      - name: variables
        data_tests:
          - grain: {arguments: {columns: [variable]}}
          - expression_is_true: {name: plausible_ranges_are_not_empty, arguments: {condition: "lowest < highest"}}
        description: One row per clinical variable, with its unit, usual decimals and plausible range.
      - name: items
        data_tests:
          - grain: {arguments: {columns: [release, item_id]}}
        description: One row per source (`release`) and code that is read, with the variable it records and, where units vary, its unit.
      - name: units
        data_tests:
          - grain: {arguments: {columns: [variable, unit]}}
          - relationships: {arguments: {column_name: variable, to: "source('dictionary', 'variables')", field: variable}}
        description: >
          How a charted unit becomes its variable's: (value + shift) * multiplier / divisor. A value that is
          plausible only in the unit `mistaken_for` is read in that unit.
      - name: unit_spellings
        data_tests:
          - grain: {arguments: {columns: [unit, spelling]}}
        description: Other ways in which people write the units of `units`.
      - name: unit_evidence
        data_tests:
          - grain: {arguments: {columns: [variable]}}
          - relationships: {arguments: {column_name: variable, to: "source('dictionary', 'variables')", field: variable}}
        description: The ranges of a stay's and a cohort's median that show values to be in another unit.
      - name: infusion_units
        data_tests:
          - grain: {arguments: {columns: [unit], normalised_column: unit}}
        description: >
          The factor from an infusion's rate unit to µg/min, or to µg/kg/min where it is per kg. A rate whose unit
          `is_in_mg` may have been meant in µg. A volume has no factor. Vasopressin is converted to units/min.
      - name: pressors
        data_tests:
          - grain: {arguments: {columns: [drug]}}
        description: >
          Vasopressors and inotropes, each with a rate well above any that is used in treatment, and the factor from its
          rate to norepinephrine equivalents (Goradia et al. 2021).
      - name: charted_texts
        data_tests:
          - grain: {arguments: {columns: [variable, text], normalised_column: text}}
        description: >
          What a charted text says about ventilation, intubation or a blood gas. The devices and modes of the
          full MIMIC-IV are those that CLIF-MIMIC lists (MIT licence).
      - name: drug_names
        data_tests:
          - grain: {arguments: {columns: [drug], normalised_column: drug}}
        description: >
          Whole drug names that are or look like an antibacterial's, and the `kind` of each. A `systemic` one
          counts, and one that `needs_route` counts if a systemic route is recorded. The names in this table and
          the values in routes, administration_events, specimens, microbiology_tests and organisms are MIMIC's,
          as kind-lab/mimic-profiles (MIT licence) and the open demos list them. The decisions are model-labelled.
      - name: antibiotics
        data_tests:
          - grain: {arguments: {columns: [name]}}
        description: >
          For a drug that is not in drug_names, the words that name an antibacterial. A row with no `antibiotic` is an INN stem.
          docs/own-extract.md explains `match_type` and `kind`. The rows are model-labelled.
      - name: other_drugs
        data_tests:
          - grain: {arguments: {columns: [name]}}
        description: >
          Words that name no antibacterial: other drugs, vehicles, descriptors of a dose or form, and conjunctions.
          The rows are model-labelled.
      - name: atc_codes
        data_tests:
          - grain: {arguments: {columns: [code_prefix]}}
        description: The `kind` of each code or group of the WHO's ATC classification. The longest prefix decides.
      - name: drug_vocabularies
        data_tests:
          - grain: {arguments: {columns: [source]}}
        description: The sources whose drug names the dictionary has been checked against, so that it knows their antibacterials.
      - name: non_systemic_forms
        data_tests:
          - grain: {arguments: {columns: [word]}}
        description: For a drug that is not in drug_names, the words that rule it out or show that it `needs_route`.
      - name: routes
        data_tests:
          - grain: {arguments: {columns: [route], normalised_column: route}}
        description: Each route's kind. An antibiotic counts by a parenteral or an enteral route, and not by a local one.
      - name: administration_events
        data_tests:
          - grain: {arguments: {columns: [event_name], normalised_column: event_name}}
        description: Whether an entry in a medication administration record means that a dose was given.
      - name: specimens
        data_tests:
          - grain: {arguments: {columns: [specimen], normalised_column: specimen}}
        description: Each specimen's kind. The blood and clinical ones are cultures; an unspecified one goes by its test.
      - name: microbiology_tests
        data_tests:
          - grain: {arguments: {columns: [test_name], normalised_column: test_name}}
        description: Each test's kind. Any kind but blood and clinical means that the specimen was not a clinical culture.
      - name: organisms
        data_tests:
          - grain: {arguments: {columns: [name_start]}}
        description: Whether a result that starts with these words means that an organism was found.
      - name: comorbidities
        data_tests:
          - grain: {arguments: {columns: [comorbidity]}}
        description: The 30 Elixhauser groups, with the points of van Walraven et al. 2009.
      - name: comorbidity_codes
        data_tests:
          - grain: {arguments: {columns: [comorbidity, icd_version, code_prefix]}}
        description: The diagnosis codes of each Elixhauser group (Quan et al. 2005), without dots.
      - name: charlson_codes
        data_tests:
          - grain: {arguments: {columns: [disease, icd_version, first_code]}}
        description: The ranges of diagnosis codes of the Charlson index (Quan et al. 2005), with the points of Charlson et al. 1987.
      - name: cohort_steps
        data_tests:
          - grain: {arguments: {columns: [step]}}
        description: The steps of the cohort's selection, each with its flag in `cohort` and the option that applies it.
      - name: derived_variables
        data_tests:
          - grain: {arguments: {columns: [variable]}}
        description: The variables that int_derived_variables works out. `partial_label` is the label in hourly files.
      - name: statistics
        data_tests:
          - grain: {arguments: {columns: [statistic]}}
        description: What a feature can take of a variable over a window, and how such a feature is named.
      - name: feature_plan
        data_tests:
          - grain: {arguments: {columns: [applies_to, statistic], nullable: [window_hours]}}
          - relationships: {arguments: {column_name: statistic, to: "source('dictionary', 'statistics')", field: statistic}}
          - expression_is_true: {name: feature_windows_are_at_most_48_hours, arguments: {condition: "window_hours between 1 and 48"}}
        description: >
          The statistics and windows of each variable, by its name or else by its kind. That a test was ordered says as
          much as its result, but which tests a hospital bundles is local habit. So one test of each panel is timed,
          and the others' timing `is_local_habit`. Calcium has only those, since its value would tell the site.
      - name: patterns
        data_tests:
          - grain: {arguments: {columns: [list, pattern]}}
        description: >
          For a route, specimen, oxygen device or infused drug that no other table lists, regular expressions on its
          text in lower case and without accents. The first that matches decides, and one with no meaning rules it out.
      - name: variable_qualifiers
        data_tests:
          - grain: {arguments: {columns: [qualifier]}}
        description: >
          Words that may stand beside a variable's name in a code without changing its meaning, for `sepsis codes`.
          `applies_to` lists variables, kinds of variable, or `all`.
      - name: variable_names
        data_tests:
          - grain: {arguments: {columns: [name]}}
        description: Other names and the LOINC codes of variables, from which `sepsis codes` suggests a meaning.
      - name: record_types
        data_tests:
          - grain: {arguments: {columns: [record_type]}}
          - expression_is_true: {name: coverage_rates_are_proportions, arguments: {condition: "lowest_rate >= 0 and lowest_rate < usual_rate and usual_rate < 1"}}
        description: >
          The record types whose coverage is tested. Among the stays that it is `expected_in`, a type has about `usual_rate`, and is
          missing below `lowest_rate` in a hospital with `fewest_stays`. A gap affects stays within `margin_hours` of it.
      - name: unknown_reasons
        data_tests:
          - grain: {arguments: {columns: [reason]}}
        description: Why a label can be NULL, and what to do about it.
      - name: stray_units
        data_tests:
          - grain: {arguments: {columns: [variable, unit, lowest]}}
        description: >
          When one value of an extract whose code is in `unit` is suspected to be in `other_unit`: read in the variable's own
          unit, it lies between `lowest` and `highest` and, if ratios are given, is that multiple of the patient's values before and after it.
      - name: history_codes
        data_tests:
          - grain: {arguments: {columns: [pattern]}}
        description: >
          The ICD-10 code of each entry of eICU's past history, and of a problem that eICU gives no code, by a regular
          expression on its path in lower case. The first that matches decides. The codes are model-labelled.
      - name: fluids
        data_tests:
          - grain: {arguments: {columns: [item_id]}}
        description: MIMIC's fluid items that are isotonic crystalloid, or totals from outside the ICU, such as the operating theatre.
