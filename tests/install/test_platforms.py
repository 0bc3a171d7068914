from tests.support.small_project import ROOT


def test_both_profiles_are_plain_files_and_the_same():
    paths = [ROOT / "profiles.yml", ROOT / "profiles/profiles.yml"]
    assert not any(path.is_symlink() for path in paths)
    assert paths[0].read_bytes() == paths[1].read_bytes()
