"""The checks of an id token."""

import time
from contextlib import suppress
from hashlib import sha256
from typing import Any

import jwt

from eonlog.referee.refusals import Unauthenticated
from eonlog.service.sign_in.provider import Provider, Published
from eonlog.service.sign_in.sign_ins import IdToken

ALGORITHMS = ("RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA")
"""None is symmetric, since whoever could check such a token could also make one."""
_EARLY_SECONDS = 60
"""How far the provider's clock may be ahead."""
_OLDEST_SECONDS = 24 * 3600
_CAUSES: dict[type, str] = {
    jwt.ExpiredSignatureError: "has expired",
    jwt.ImmatureSignatureError: "is not valid yet. Check this server's clock",
    jwt.InvalidAudienceError: "is for another audience than this server's client",
    jwt.InvalidIssuerError: "is from another issuer than this server's",
}


class IdTokens:
    def __init__(self, provider: Provider) -> None:
        self.provider = provider

    async def check(self, text: str, nonce: str | None = None) -> IdToken:
        try:
            header = jwt.get_unverified_header(text)
            if header.get("alg") not in ALGORITHMS:
                raise _refused(f"must be signed with one of {', '.join(ALGORITHMS)}")
            claims = self._claims(text, header, await self.provider.published())
            if claims is None:  # The provider may have a new key.
                claims = self._claims(text, header, await self.provider.published(afresh=True))
        except jwt.PyJWTError as error:
            raise _refused(_CAUSES.get(type(error)) or f"cannot be used ({error!s:.100})") from None
        if claims is None:
            raise _refused("is not signed by any key that the provider publishes")
        if "events" in claims or str(header.get("typ", "jwt")).lower() not in ("jwt", "id_token+jwt"):
            raise _refused("is another kind of token, such as an access token")
        is_shared = isinstance(claims["aud"], list) and len(claims["aud"]) > 1
        if is_shared and claims.get("azp") != self.provider.client:
            raise _refused(_CAUSES[jwt.InvalidAudienceError])
        if nonce is not None and claims.get("nonce") != nonce:
            raise _refused("has another sign-in's nonce")
        if not (0 < len(claims["sub"]) <= 255 and claims["sub"].isprintable()):
            raise _refused("has no usable subject")
        seconds_left = min(int(claims["exp"]), int(claims["iat"]) + _OLDEST_SECONDS) - int(time.time())
        if seconds_left <= 0:
            raise _refused(_CAUSES[jwt.ExpiredSignatureError])
        names = [claims.get(each) for each in ("preferred_username", "nickname", "name")]
        # Hash it without the signature, since some signatures can be rewritten and stay valid.
        digest = sha256(text.rpartition(".")[0].encode()).hexdigest()
        shown = [each for each in names if isinstance(each, str) and "@" not in each]
        return IdToken(self.provider.issuer, claims["sub"], shown, digest, seconds_left)

    def _claims(self, text: str, header: dict[str, Any], published: Published) -> dict[str, Any] | None:
        """The token's checked claims. None if no published key fits."""
        for key in signing_keys(published, header["alg"]):
            if header.get("kid") in (None, key.key_id):
                with suppress(jwt.InvalidSignatureError, jwt.InvalidKeyError):
                    return jwt.decode(
                        text,
                        key,
                        ALGORITHMS,
                        {"require": ["exp", "iat", "sub"], "enforce_minimum_key_length": True},
                        audience=self.provider.client,
                        issuer=self.provider.issuer,
                        leeway=_EARLY_SECONDS,
                    )
        return None


def signing_keys(published: Published, algorithm: str) -> list[jwt.PyJWK]:
    keys = []
    for key in published.keys:
        if key.get("use", "sig") == "sig" and key.get("alg", algorithm) == algorithm:
            with suppress(jwt.PyJWTError):
                keys.append(jwt.PyJWK(key, algorithm))
    return keys


def _refused(cause: str) -> Unauthenticated:
    return Unauthenticated(f"That id token {cause}.")
