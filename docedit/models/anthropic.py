"""Anthropic's Messages API."""

from docedit.harness.request import Message
from docedit.models.base import Options, Usage
from docedit.models.endpoint import Address, Endpoint, Key, setting
from docedit.models.failure import Failure
from docedit.models.partial import PartialCompletion
from docedit.models.remote import Call, Json, RemoteModel

_VERSION = "2026-10-21"
# The API demands a limit, and thinking counts towards it.
_DEFAULT_MAX_TOKENS = 32_000
# A request may have four cache marks, and the system prompt takes one.
_CACHED_MESSAGES = 3


def load(model: str, options: Options) -> RemoteModel:
    address = Address("ANTHROPIC_BASE_URL", setting("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
    key = Key(["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"], required=True)
    headers = {"anthropic-version": _VERSION, **key.as_bearer()}
    return Anthropic(model, Endpoint(address, key, headers, options.timeout), options)


class Anthropic(RemoteModel):
    provider = "anthropic"

    def path(self) -> str:
        return "/v1/messages"

    def body(self, call: Call) -> Json:
        messages = call.request.messages
        cached = [index for index, message in enumerate(messages) if message.stable_until][-_CACHED_MESSAGES:]
        body: Json = {
            "model": self.model,
            "stream": True,
            "max_tokens": call.max_tokens or _DEFAULT_MAX_TOKENS,
            "messages": [
                {"role": message.role, "content": _split_for_cache(message) if index in cached else message.text}
                for index, message in enumerate(messages)
            ],
        }
        if call.request.system.strip():
            body["system"] = [_cached(call.request.system)]
        if call.extras.schema is not None:
            body["output_config"] = {"format": {"type": "json_schema", "schema": call.extras.schema}}
        if call.extras.think == "off":
            body["thinking"] = {"type": "disabled"}
        elif call.extras.think:
            body["thinking"] = {"type": "adaptive"}
            body.setdefault("output_config", {})["effort"] = call.extras.think
        return body

    def read(self, event: Json, partial: PartialCompletion) -> None:
        match event["type"]:
            case "message_start":
                _count(event["message"].get("usage") or {}, partial)
            case "content_block_start" | "content_block_delta":
                content = event.get("delta") or event["content_block"]
                partial.write(content.get("text"))
                partial.think(content.get("thinking"))
            case "message_delta":
                _count(event.get("usage") or {}, partial)
                _end(event["delta"], partial)
            case "message_stop":
                partial.closed = True


def _cached(text: str) -> Json:
    return {"type": "text", "text": text, "cache_control": {"type": "ephemeral"}}


def _split_for_cache(message: Message) -> list[Json]:
    stable, rest = message.text[: message.stable_until], message.text[message.stable_until :]
    # The API rejects a block of white space alone.
    if stable.strip() and rest.strip():
        return [_cached(stable), {"type": "text", "text": rest}]
    return [_cached(message.text)]


def _count(usage: Json, partial: PartialCompletion) -> None:
    """Counts are cumulative, and a later event may leave some out."""
    cached = int(usage.get("cache_read_input_tokens") or 0)
    sent = cached + int(usage.get("input_tokens") or 0) + int(usage.get("cache_creation_input_tokens") or 0)
    partial.usage = Usage(
        max(sent, partial.usage.input_tokens),
        max(int(usage.get("output_tokens") or 0), partial.usage.output_tokens),
        max(cached, partial.usage.cached_tokens),
    )


def _end(delta: Json, partial: PartialCompletion) -> None:
    match delta.get("stop_reason"):
        case None:
            pass
        case "end_turn" | "stop_sequence":
            partial.ending = "finished"
        case "max_tokens" | "model_context_window_exceeded":
            partial.ending = "cut off"
        case "schema_enforcement_failed":
            raise Failure("broken", "the model strayed from the schema")
        case reason:
            partial.refuse((delta.get("stop_details") or {}).get("explanation") or reason)
