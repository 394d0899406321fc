"""A text's fingerprint."""

from hashlib import sha256


def digest(text: str) -> bytes:
    return sha256(text.encode("utf-8", "surrogatepass")).digest()
