"""A build recovers the generator's ground truth exactly."""

import pandas as pd

from sepsis_warehouse.query import run_query
from sepsis_warehouse.synthetic.stays import ORGANS, SCENARIO_RATES


def assert_recovered(truth, actual):
    pd.testing.assert_frame_equal(
        actual.set_index("stay_id").sort_index(),
        truth[actual.columns].set_index("stay_id").sort_index(),
        check_dtype=False,
    )


def test_mimic_build_recovers_onset_suspicion_and_cohort(synthetic, synthetic_warehouse):
    truth = synthetic.mimic_truth
    assert set(truth.scenario) == {"sepsis", "uneventful", *SCENARIO_RATES}
    assert set(truth.organ[truth.is_sepsis]) == set(ORGANS)
    actual = run_query(
        synthetic_warehouse,
        """
        select stay_id, is_sepsis, onset_hour, suspected_at, is_included
        from mimic.sepsis3 join mimic.cohort using (stay_id)
        """,
    )
    assert_recovered(truth, actual)


def test_sepsis3_evidence_recovers_failed_organ(synthetic, synthetic_warehouse):
    actual = run_query(
        synthetic_warehouse,
        "select stay_id, component as organ from mimic.sepsis3_evidence where points_risen > 1 and is_sepsis",
    )
    assert_recovered(synthetic.mimic_truth.query("is_sepsis"), actual)


def test_challenge_build_recovers_onsets(synthetic, synthetic_warehouse):
    truth = synthetic.physionet_truth
    actual = run_query(
        synthetic_warehouse,
        """
        select
            stay_id, hospital, is_sepsis, is_onset_known,
            case when is_onset_known then onset_hour end as onset_hour
        from physionet.stays
        """,
    )
    assert 0 < truth.is_onset_known.sum() < truth.is_sepsis.sum()
    assert_recovered(truth.assign(onset_hour=truth.onset_hour.where(truth.is_onset_known)), actual)
