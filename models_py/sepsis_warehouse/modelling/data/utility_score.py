"""The utility score of the PhysioNet 2019 challenge (Reyna et al. 2020)."""

import numpy as np
import pandas as pd

LABEL_LEAD_HOURS = 6
EARLIEST_USEFUL_HOUR = -12
LATEST_USEFUL_HOUR = 3
FALSE_POSITIVE_UTILITY = -0.05
MIN_FALSE_NEGATIVE_UTILITY = -2


def compute_alert_utility(hours: pd.Series, onset_hours: pd.Series) -> np.ndarray:
    """Return each hour's utility of an alert minus that of no alert, given its stay's onset or NaN.

    The challenge's normalised utility is the gain of the alerted rows over the sum of all positive gains.
    """
    since_onset = (hours - onset_hours.astype(float)).to_numpy()
    early_reward = (since_onset - EARLIEST_USEFUL_HOUR) / (-LABEL_LEAD_HOURS - EARLIEST_USEFUL_HOUR)
    lateness = (since_onset + LABEL_LEAD_HOURS) / (LATEST_USEFUL_HOUR + LABEL_LEAD_HOURS)
    late_reward = (1 - lateness) - MIN_FALSE_NEGATIVE_UTILITY * lateness
    return np.select(
        [np.isnan(since_onset), since_onset <= -LABEL_LEAD_HOURS, since_onset <= LATEST_USEFUL_HOUR],
        [FALSE_POSITIVE_UTILITY, np.maximum(early_reward, FALSE_POSITIVE_UTILITY), late_reward],
    )
