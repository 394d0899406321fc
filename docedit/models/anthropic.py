"""Anthropic's Messages API."""

from docedit.harness.request import Request
from docedit.models.base import Options, Usage
from docedit.models.endpoint import Endpoint, Json, Key, ServerAddress, setting
from docedit.models.extras import THINKING_BUDGETS, Extras
from docedit.models.partial import Ending, PartialCompletion
from docedit.models.remote import RemoteModel

_VERSION = "2026-10-21"
# The API demands a limit, and thinking counts towards it.
_DEFAULT_MAX_TOKENS = 32_000
_CACHE_MARK = {"cache_control": {"type": "ephemeral"}}
# A request may have four cache marks, and the system prompt takes one.
_MARKS_IN_MESSAGES = 3
# The models from before adaptive thinking, which take a number of tokens.
_BUDGETED = ("claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-4-5")
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("end_turn", "stop_sequence"), "finished"),
    **dict.fromkeys(("max_tokens", "model_context_window_exceeded"), "cut off"),
    "refusal": "refused",
}


def load(model: str, options: Options) -> RemoteModel:
    address = ServerAddress("ANTHROPIC_BASE_URL", setting("ANTHROPIC_BASE_URL") or "https://api.anthropic.com")
    key = Key(["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN"], required=True)
    headers = {"anthropic-version": _VERSION, **key.as_bearer()}
    return Anthropic(model, Endpoint(address, key, headers, options.timeout), options)


class Anthropic(RemoteModel):
    provider = "anthropic"
    path = "/v1/messages"

    def body(self, request: Request, extras: Extras) -> Json:
        system, turns = cached_turns(request)
        limit = request.max_tokens or _DEFAULT_MAX_TOKENS
        body: Json = {"model": self.model, "stream": True, "max_tokens": limit, "messages": turns}
        if system:
            body["system"] = system
        if extras.schema is not None:
            body["output_config"] = {"format": {"type": "json_schema", "schema": extras.schema}}
        if extras.think == "off":
            body["thinking"] = {"type": "between_tools" if self.model.startswith("claude-sonnet-5-5") else "disabled"}
        elif extras.think and self.model.startswith(_BUDGETED):
            # The budget counts towards the limit, so leave half of that for the reply. The API takes none below "low".
            budget = max(min(THINKING_BUDGETS[extras.think], limit // 2), THINKING_BUDGETS["low"])
            body["thinking"] = {"type": "enabled", "budget_tokens": budget}
        elif extras.think:
            body["thinking"] = {"type": "adaptive"}
            body.setdefault("output_config", {})["effort"] = extras.think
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
                if reason := event["delta"].get("stop_reason"):
                    partial.end(reason, _ENDINGS, (event["delta"].get("stop_details") or {}).get("explanation"))
            case "message_stop":
                partial.closed = True


def cached_turns(request: Request) -> tuple[list[Json], list[Json]]:
    """The system prompt and the messages as blocks with cache marks. A message is split alike in every request."""
    messages = request.messages
    system = [{"type": "text", "text": request.system, **_CACHE_MARK}] if request.system.strip() else []
    turns: list[Json] = []
    stable: list[Json] = []
    ends: list[Json] = []
    for message in messages:
        start, rest = message.text[: message.stable_until], message.text[message.stable_until :]
        # The API rejects a block of white space alone.
        texts = [start, rest] if start.strip() and rest.strip() else [message.text]
        blocks = [{"type": "text", "text": text} for text in texts]
        turns.append({"role": message.role, "content": blocks})
        if message.stable_until:
            stable.append(blocks[0])
        if message.role == "user":
            ends.append(blocks[-1])
    # Writing to the cache costs extra, so a lone message with nothing stable in it is left out.
    if stable or len(messages) > 1:
        # The last request ended at the user's message before this one, so that mark reads what it wrote. The mark at
        # the end writes for the next follow-up, and the one on the stable text serves other requests.
        for block in [*stable, *ends[-2:]][-_MARKS_IN_MESSAGES:]:
            block.update(_CACHE_MARK)
    return system, turns


def _count(usage: Json, partial: PartialCompletion) -> None:
    """Counts are cumulative, and a later event may leave some out."""
    cached = int(usage.get("cache_read_input_tokens") or 0)
    sent = cached + int(usage.get("input_tokens") or 0) + int(usage.get("cache_creation_input_tokens") or 0)
    partial.usage = Usage(
        max(sent, partial.usage.input_tokens),
        max(int(usage.get("output_tokens") or 0), partial.usage.output_tokens),
        max(cached, partial.usage.cached_tokens),
    )
