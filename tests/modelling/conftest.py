from tests.support.shared_runs import *  # noqa: F403
