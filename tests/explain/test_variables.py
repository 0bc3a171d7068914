from sepsis_warehouse.explain.variables import group_by_variable, group_by_window
from tests.support.planted import DICTIONARY


def test_group_by_variable_takes_unit_from_current_feature(synthetic_run):
    names = synthetic_run.feature_names
    actual = {
        variable.name: (names[variable.current], variable.unit)
        for variable in group_by_variable(synthetic_run.feature_dictionary, names)
    }
    assert actual["heart_rate"] == ("heart_rate_last", "beats/min")
    assert actual["new_lactate"] == ("new_lactate_age", "h ago (24 means longer or never)")
    assert actual["lab_results"] == ("lab_results_count_6h", "of the last 6 h")
    assert actual["lab_points_added"] == ("lab_points_added_total_4h", "points in 4 h")


def test_group_by_variable_falls_back_to_shortest_mean():
    features = ["lactate_sd_6h", "lactate_max_24h", "lactate_mean_6h"]

    (lactate,) = group_by_variable(DICTIONARY, features)

    assert (lactate.current, lactate.levels.tolist(), lactate.label) == (2, [1, 2], "Lactate")
    assert {hours: list(indices) for hours, indices in group_by_window(DICTIONARY, features).items()} == {
        6: [0, 2],
        24: [1],
    }
