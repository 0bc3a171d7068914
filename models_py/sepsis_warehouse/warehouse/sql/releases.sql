select source, list((release, is_synthetic) order by release), string_agg(fingerprint order by release)
from meta.sources
group by source
