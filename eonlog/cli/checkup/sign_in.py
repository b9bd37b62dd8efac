"""Whether the OpenID Connect provider can be used."""

from collections.abc import Iterator

from eonlog.cli.checkup import Finding, Level
from eonlog.loop import on_loop
from eonlog.settings import Settings


def examine_provider(settings: Settings) -> Iterator[Finding]:
    """Play needs no provider, so trouble with it is a warning."""
    if not settings.oidc_issuer:
        return
    from eonlog.service.sign_in.id_tokens import ALGORITHMS, signing_keys
    from eonlog.service.sign_in.provider import Provider, ProviderTrouble

    try:
        published = on_loop(Provider(settings).published())
    except ProviderTrouble as trouble:
        yield Finding("sign-in", Level.WARNING, str(trouble))
        return
    if any(signing_keys(published, algorithm) for algorithm in ALGORITHMS):
        yield Finding("sign-in", Level.OK, f"{settings.oidc_issuer} answers, and publishes its keys.")
    else:
        yield Finding("sign-in", Level.WARNING, f"The provider publishes no key for any of {', '.join(ALGORITHMS)}.")
