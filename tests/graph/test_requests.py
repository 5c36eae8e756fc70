import pytest

from groundwire import SettingsError
from groundwire.graph.requests import permitted
from groundwire.schemas.settings import load_settings

OPERATOR = {"include_domains": ["a.org", "b.org"], "exclude_domains": "ads.a.org", "retries": 3}


def settings_for(**request):
    return load_settings(**permitted(request, OPERATOR))


@pytest.mark.parametrize(
    ("asked", "searched"),
    [
        (["docs.a.org"], ("docs.a.org",)),
        ("https://B.org/news", ("b.org",)),
        ([], ("a.org", "b.org")),
        (" , ", ("a.org", "b.org")),
    ],
)
def test_a_request_can_narrow_the_sites(asked, searched):
    assert settings_for(include_domains=asked).include_domains == searched


@pytest.mark.parametrize("asked", ["c.org", "nota.org", "org", "a.org, c.org"])
def test_a_request_cannot_widen_the_sites(asked):
    with pytest.raises(SettingsError, match=r"only a\.org, b\.org"):
        settings_for(include_domains=asked)


def test_exclusions_add_up():
    assert settings_for(exclude_domains="x.b.org").exclude_domains == ("ads.a.org", "x.b.org")


def test_limits_can_only_be_lowered():
    assert [settings_for(retries=asked).retries for asked in (0, 9)] == [0, 3]


@pytest.mark.parametrize(
    "request_", [{"docs": "/"}, {"base_url": "http://127.0.0.1:9"}, {"model": "local:x"}]
)
def test_files_addresses_and_embedded_models_are_the_operators(request_):
    with pytest.raises(SettingsError, match="operator"):
        settings_for(**request_)
