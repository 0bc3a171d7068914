-- The rows of meta.source_options. Format 1 stored one set of options, for MIMIC.
select sources.release as source, options.name, options.value
from meta.options as options cross join meta.sources as sources where sources.source = 'mimic'
