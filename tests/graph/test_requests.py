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


HOSTED = {"model": "small", "base_url": "http://127.0.0.1:9"}


@pytest.mark.parametrize(
    ("operator", "request_"),
    [
        (HOSTED, {"verifier": "local"}),
        ({"verifier": "model"}, {"verifier": "local"}),
        ({"verifier": "off"}, {"verifier": "model"}),
        ({"retrieve": "never"}, {"retrieve": "always"}),
        ({"model": "local:x", "api_key": "unused"}, {"model": "hosted"}),
        (HOSTED, {"model": "local:x"}),
        ({}, {"cache_scope": "another"}),
        ({}, {"encoding": "utf-8"}),
    ],
)
def test_a_request_turns_on_nothing_that_is_off(operator, request_):
    with pytest.raises(SettingsError, match="operator"):
        permitted(request_, operator)


@pytest.mark.parametrize(
    ("operator", "request_", "name", "value"),
    [
        (HOSTED, {"model": "other"}, "model", "other"),
        (HOSTED, {"verifier": "off"}, "verifier", "off"),
        ({"verifier": "off"}, {"verifier": "auto"}, "verifier", "off"),
        ({"retrieve": "never"}, {"retrieve": "auto"}, "retrieve", "never"),
        ({"top_n": 2}, {"top_n": None, "hops": 1}, "top_n", 2),
        ({"timeout": 5}, {"timeout": "inf"}, "timeout", 5),
        (
            {"instructions": "Metric."},
            {"instructions": "Curt."},
            "instructions",
            "Metric.\n\nCurt.",
        ),
        ({"instructions": "Metric."}, {"instructions": "", "hops": 1}, "instructions", "Metric."),
    ],
)
def test_what_a_request_ends_up_with(operator, request_, name, value):
    assert getattr(load_settings(**permitted(request_, operator)), name) == value
