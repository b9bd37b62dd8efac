from dataclasses import fields

import pytest

from eonlog.cli.commands.serve import serve
from eonlog.settings import Settings, SettingsError


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("PORT", "http", "a whole number"),
        ("PORT", "65536", "from 0 to 65535"),
        ("PROCESSES", "0", "from 1 to 256"),
        ("MIN_REPLICAS", "-1", "from 0"),
        ("ARCHIVE_AFTER", "7d", "a whole number"),
        ("ARCHIVE_AFTER", "-1", "from 0"),
        ("FEED_DAYS", "a week", "a number"),
        ("BACKUP_DAYS", "a week", "a number"),
        ("BACKUP_DAYS", "-1", "from 0 to 3650"),
        ("FEED_DAYS", "nan", "from 0 to 3650"),
        *[("RATE_LIMITS", factor, "`off` or a factor") for factor in ("0", "-1", "nan", "inf", "on")],
        ("TRUSTED_PROXIES", "10.0.0.0/8, proxy", "not 'proxy'"),
        ("WEBHOOK_ALLOW", "10.0.0.0/33", "networks"),
        ("CORS_ORIGINS", "example.org", "origins"),
        ("CORS_ORIGINS", "https://example.org/play", "origins"),
        ("ACCESS_LOG", "maybe", "true or false"),
        ("HOST", " ", "empty"),
        ("REDIS", "http://:hunter2@127.0.0.1", "redis://"),
        ("QUEUE_REDIS", "redis://:hunter2/x@127.0.0.1", "%2F"),
    ],
)
def test_a_wrong_setting_is_named_with_its_cause_and_no_password(name, value, cause):
    with pytest.raises(SettingsError) as wrong:
        Settings.from_environment({f"EONLOG_{name}": value})
    assert f"--{name.lower().replace('_', '-')} (EONLOG_{name})" in str(wrong.value)
    assert cause in str(wrong.value)
    assert "hunter2" not in str(wrong.value)


def test_settings_show_no_password():
    settings = Settings(redis="redis://:hunter2@127.0.0.1")
    assert "hunter2" not in repr(settings)


def test_a_flag_takes_the_place_of_even_a_wrong_variable():
    assert Settings.from_environment({"EONLOG_PORT": "http"}, port=80).port == 80


def test_every_setting_has_a_flag():
    """The manual's page of settings is made from the flags."""
    assert {setting.name for setting in fields(Settings)} <= {option.name for option in serve.params}
