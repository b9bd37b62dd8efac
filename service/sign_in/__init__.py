"""Signing in by an identity from elsewhere: an OpenID Connect provider's, or a trusted backend's."""
