"""Commands (the one write path), accounts, the HTTP API and the web pages. Only `create_app` is public."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from flask import Flask

    from eonlog.settings import Settings

__all__ = ["create_app"]


def create_app(settings: "Settings | None" = None) -> "Flask":
    """The WSGI application. Without settings it reads the EONLOG_ variables, of which EONLOG_REDIS is required."""
    # Imported here so that workers and commands, which share this package, do not load Flask.
    from eonlog.events.redis.connection import connect
    from eonlog.events.redis.servers import SAFETY_SETTINGS, server_reports, why_unsynced
    from eonlog.pacing import pacer
    from eonlog.service.api.app import App
    from eonlog.service.wiring import Service
    from eonlog.settings import Settings, SettingsError
    from eonlog.tracing import starting as traces

    traces.start("api")
    settings = settings or Settings.from_environment()
    if settings.redis and not settings.allow_data_loss:
        with connect(settings.redis) as redis:
            for report in server_reports(redis, "persistence", *SAFETY_SETTINGS):
                if cause := why_unsynced(report.facts):
                    raise SettingsError(f"{report.name}: {cause}")
    service = Service.open(settings)
    app = App(service)
    pacer.is_on = True
    service.archivist.sharing.keep_reporting("API", str(settings.data_folder))
    service.uptime.keep_beating()
    return app
