"""What went wrong with one attempt, and what to tell the user about it."""

import json
import math
import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from enum import Enum
from typing import Any

from docedit.models.base import Cause
from docedit.text.regex import lazy_regex


class FailureKind(Enum):
    """What to say happened, the next step, the part of the set-up to blame, and whether another attempt may succeed."""

    UNREACHABLE = "Cannot connect to {address}", "Check that the server is running, and check {variable}.", "address"
    UNTRUSTED = (
        "The certificate of {address} is not trusted",
        "Add its authority to the system's certificates, or name its file in SSL_CERT_FILE.",
        "address",
    )
    DISCONNECTED = "The connection to {address} failed", "Check your network and {variable}.", "address", True
    SILENT = "{address} sent nothing for {timeout:g} s", "Try again, or raise --timeout."
    BROKEN = "The reply from {address} broke off", "Try again.", None, True
    FOREIGN = "{address} does not answer as this provider does", "Check {variable}.", "address"
    REDIRECTED = (
        "{address} answered with a redirect, which is never followed",
        "Set {variable} to the final address.",
        "address",
    )
    UNAUTHORISED = "{address} refused access", "Check {key_variable}, and that it may use this model.", "key"
    NOT_FOUND = "{address} has no such model or path", "{missing_model_advice}", "address"
    QUOTA = "The account at {address} is out of credit", "Check its billing, or use another model.", "account"
    RATE_LIMIT = "{address} is limiting your rate", "Try again later, or with fewer --jobs.", "account", True
    OVER_ALLOWANCE = (
        "The request is larger than the tokens per minute that your account at {address} allows",
        "Send less at a time with --budget, lower the max_output_tokens setting, or raise the account's limit.",
        "account",
    )
    BUSY = "{address} is failing or overloaded", "Try again later.", None, True
    TOO_LONG = (
        "The request does not fit the model's context window",
        "Send less text, or use a model with a larger window.",
        "context size",
    )
    REJECTED = "{address} rejected the request", "Check the model's name and your settings."

    def __init__(self, summary: str, advice: str, cause: Cause | None = None, may_pass: bool = False) -> None:
        self.summary, self.advice, self.cause, self.may_pass = summary, advice, cause, may_pass


_TOO_LONG = lazy_regex(
    r"prompt is too long|context[ _](length|size|window)|maximum context|input token count.*exceeds", re.IGNORECASE
)
_OUT_OF_CREDIT = lazy_regex(r"insufficient_quota|credit balance|billing_error", re.IGNORECASE)
# Groq says this with status 413, and OpenAI with 429. No wait makes such a request fit.
_OVER_ALLOWANCE = lazy_regex(r"request too large.{0,300}tokens per min", re.IGNORECASE)
_UNKNOWN_MODEL = lazy_regex(
    r"model.{0,200}(not found|not exist|not_found)|(invalid|unknown|no such|not a valid) model|\bmodel: ", re.IGNORECASE
)
_BAD_KEY = lazy_regex(r"API key not valid|API_KEY_INVALID")
# An error inside a stream has a type in place of a status.
_STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "permission_error": 403,
    "not_found_error": 404,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}


class Failure(Exception):
    """`detail` is in the server's own words, so it must be redacted before it is shown."""

    def __init__(self, kind: FailureKind, detail: str = "", status: int = 0, retry_after: float | None = None) -> None:
        super().__init__(kind)
        self.kind, self.detail, self.status, self.retry_after = kind, detail, status, retry_after
        self.may_pass = kind.may_pass

    @property
    def cause(self) -> Cause | None:
        if self.kind in (FailureKind.NOT_FOUND, FailureKind.REJECTED) and _UNKNOWN_MODEL.search(self.detail):
            return "model name"
        return self.kind.cause


def from_response(status: int, headers: Mapping[str, str], body: bytes) -> Failure:
    if status < 400:
        return Failure(FailureKind.REDIRECTED, f"HTTP {status}")
    text = body.decode("utf-8", "replace")
    error = _error_in(text)
    message = _message(error)
    detail = f"HTTP {status}: {message}" if message.strip() else f"HTTP {status}"
    failure = Failure(_kind(status, text), detail, status, _retry_after(headers, error))
    if verdict := headers.get("x-should-retry"):
        failure.may_pass = verdict == "true"
    return failure


def from_event(error: Any) -> Failure:
    """For an error that arrives under status 200."""
    fields = error if isinstance(error, dict) else {}
    code = fields.get("code")
    status = code if isinstance(code, int) else _STATUS_OF_TYPE.get(str(fields.get("type")), 500)
    return Failure(_kind(status, json.dumps(error)), _message(error), status, _retry_after({}, error))


def _error_in(text: str) -> Any:
    try:
        error = json.loads(text)
    except (ValueError, RecursionError):
        return text
    if isinstance(error, list) and error:
        error = error[0]
    return (error.get("error") or error) if isinstance(error, dict) else error


def _message(error: Any) -> str:
    if not isinstance(error, dict):
        return _as_text(error)
    message = _as_text(error.get("message") or error.get("detail") or error)
    return ": ".join([message, *(reason for reason in _reasons(error) if reason not in message)])


def _reasons(error: dict[str, Any]) -> Iterator[str]:
    """What OpenRouter and Gemini keep behind a message that says nothing."""
    match error:
        case {"metadata": {"raw": raw}} if raw:
            yield _message(_error_in(_as_text(raw)))
        case {"details": [*details]}:
            for detail in details:
                match detail:
                    case {"fieldViolations": [{"description": str(description)} as violation, *_]}:
                        yield f"{violation.get('field', '')} {description}".strip()


def _as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _kind(status: int, text: str) -> FailureKind:
    if status == 402 or _OUT_OF_CREDIT.search(text):
        return FailureKind.QUOTA
    if _OVER_ALLOWANCE.search(text):
        return FailureKind.OVER_ALLOWANCE
    if status == 429:
        return FailureKind.RATE_LIMIT
    if status in (401, 403) or _BAD_KEY.search(text):
        return FailureKind.UNAUTHORISED
    if status == 413 or _TOO_LONG.search(text):
        return FailureKind.TOO_LONG
    if status == 404:
        return FailureKind.NOT_FOUND
    return FailureKind.BUSY if status in (408, 409, 500) or status > 501 else FailureKind.REJECTED


def _retry_after(headers: Mapping[str, str], error: Any) -> float | None:
    header = headers.get("retry-after", "")
    details = error.get("details") if isinstance(error, dict) else None
    waits = [_number(headers.get("retry-after-ms", "")) / 1000, _number(header), _seconds_until(header)]
    if isinstance(details, list):
        waits += [_number(str(item.get("retryDelay")).removesuffix("s")) for item in details if isinstance(item, dict)]
    return next((max(wait, 0) for wait in waits if math.isfinite(wait)), None)


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def _seconds_until(date: str) -> float:
    try:
        moment = parsedate_to_datetime(date)
    except (ValueError, OverflowError):
        return math.nan
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - datetime.now(UTC)).total_seconds()
