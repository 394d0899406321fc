"""Each provider's wire format, with every request and event checked against the vendor SDK's types.

The SDKs are slow to import, so each is imported only when its provider is used.
"""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Literal

from pydantic import TypeAdapter

adapter = cache(TypeAdapter)


@dataclass(frozen=True)
class Say:
    """A streamed reply. `ending` may also be a stop reason in the provider's own terms."""

    text: str
    thinking: str = ""
    # "unfinished" just stops, "dropped" also cuts the connection, and "error" sends an error event.
    ending: Literal["finished", "cut off", "refused", "unfinished", "dropped", "error"] | str = "finished"
    # Input, output and cached tokens, or None for a server that does not count.
    tokens: tuple[int, int, int] | None = (120, 30, 0)
    continuation: str | None = None

    @property
    def pieces(self):
        size = max(7, len(self.text) // 50)
        return [self.text[start : start + size] for start in range(0, len(self.text), size)]

    @property
    def ends(self):
        return self.ending not in ("unfinished", "dropped", "error")


def checked(kind, value):
    adapter(kind).validate_python(value, extra="forbid")
    return value


def drain(value):
    """The SDKs' iterables are validated only when they are read."""
    if isinstance(value, dict):
        value = value.values()
    if hasattr(value, "__iter__") and not isinstance(value, str):
        for item in value:
            drain(item)


def check_schema(schema, root=True):
    """The subset of JSON Schema that every provider accepts, which no SDK type checks."""
    assert set(schema) <= {"type", "properties", "required", "additionalProperties", "items", "anyOf", "enum"} | {
        "description",
        "title",
    }, f"unsupported keyword in {list(schema)}"
    assert not root or schema.get("type") == "object"
    if schema.get("type") == "object":
        assert schema["additionalProperties"] is False
        assert set(schema["required"]) == set(schema["properties"])
    items = [schema["items"]] if "items" in schema else []
    for child in [*schema.get("properties", {}).values(), *schema.get("anyOf", []), *items]:
        check_schema(child, root=False)


class Wire:
    content_type = "text/event-stream"
    base_path = ""
    key_header = "authorization"
    closing = b""

    def frame(self, event):
        return f"data: {json.dumps(event, ensure_ascii=False)}\n\n".encode()


class AnthropicWire(Wire):
    address_variable = "ANTHROPIC_BASE_URL"
    key_variable = "ANTHROPIC_API_KEY"

    def check(self, path, headers, body):
        from anthropic._client import ANTHROPIC_API_VERSION
        from anthropic.types.message_create_params import MessageCreateParamsStreaming

        assert path == "/v1/messages"
        assert headers["anthropic-version"] == ANTHROPIC_API_VERSION
        drain(adapter(MessageCreateParamsStreaming).validate_python(body, extra="forbid"))
        blocks = body.get("system", []) + [
            block for turn in body["messages"] if isinstance(turn["content"], list) for block in turn["content"]
        ]
        assert all(block["text"].strip() for block in blocks)
        assert sum("cache_control" in block for block in blocks) <= 4

    def schema(self, body):
        return body.get("output_config", {}).get("format", {}).get("schema")

    def turns(self, body):
        contents = [body.get("system", ""), *(turn["content"] for turn in body["messages"])]
        return [text if isinstance(text, str) else "".join(block["text"] for block in text) for text in contents]

    def frame(self, event):
        return f"event: {event['type']}\n".encode() + super().frame(event)

    def error(self, status, message):
        from anthropic.types import ErrorResponse

        kind = {429: "rate_limit_error"}.get(status, "invalid_request_error" if status < 500 else "overloaded_error")
        return checked(ErrorResponse, {"type": "error", "error": {"type": kind, "message": message}})

    def events(self, say):
        from anthropic.types import RawMessageStreamEvent

        sent, written, cached = say.tokens or (0, 0, 0)
        usage = {"input_tokens": sent - cached, "cache_read_input_tokens": cached, "output_tokens": 0}
        message = {"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": [], "usage": usage}
        events = [{"type": "message_start", "message": message}]
        blocks = [({"type": "text", "text": ""}, say.pieces)]
        if say.thinking:
            blocks.insert(0, ({"type": "thinking", "thinking": "", "signature": ""}, [say.thinking]))
        for index, (block, pieces) in enumerate(blocks):
            deltas = [{"type": f"{block['type']}_delta", block["type"]: piece} for piece in pieces]
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        if say.ends:
            reason = {"finished": "end_turn", "cut off": "max_tokens", "refused": "refusal"}.get(say.ending, say.ending)
            events.append(
                {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": {"output_tokens": written}}
            )
            events.append({"type": "message_stop"})
        return [{"type": "ping"}, *(checked(RawMessageStreamEvent, event) for event in events)]


class OpenAIWire(Wire):
    address_variable = "OPENAI_BASE_URL"
    key_variable = "OPENAI_API_KEY"
    base_path = "/v1"
    closing = b"data: [DONE]\n\n"

    def check(self, path, headers, body):
        from openai.types.chat.completion_create_params import CompletionCreateParamsStreaming

        assert path.partition("?")[0] == "/v1/chat/completions"
        # An extension of llama.cpp and vLLM.
        standard = {name: value for name, value in body.items() if name != "chat_template_kwargs"}
        # An extension of OpenRouter and other gateways.
        standard["messages"] = [
            {**turn, "content": text} for turn, text in zip(body["messages"], self.turns(body), strict=True)
        ]
        drain(adapter(CompletionCreateParamsStreaming).validate_python(standard, extra="forbid"))

    def schema(self, body):
        return body.get("response_format", {}).get("json_schema", {}).get("schema")

    def turns(self, body):
        contents = [turn["content"] for turn in body["messages"]]
        return [turn if isinstance(turn, str) else "".join(block["text"] for block in turn) for turn in contents]

    def error(self, status, message):
        from openai.types import ErrorObject

        kind = "invalid_request_error" if status < 500 else "server_error"
        return {"error": checked(ErrorObject, {"type": kind, "message": message})}

    def events(self, say):
        from openai.types.chat import ChatCompletionChunk

        choices = [{"delta": {"content": piece}} for piece in say.pieces]
        if say.ends:
            reasons = {"finished": "stop", "cut off": "length", "refused": "content_filter"}
            choices.append({"delta": {}, "finish_reason": reasons.get(say.ending, say.ending)})
        chunks = [{"choices": [{"index": 0, **choice}]} for choice in choices]
        if say.ends and say.tokens:
            sent, written, cached = say.tokens
            usage = {"prompt_tokens": sent, "completion_tokens": written, "total_tokens": sent + written}
            chunks.append({"choices": [], "usage": usage | {"prompt_tokens_details": {"cached_tokens": cached}}})
        envelope = {"id": "c1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
        events = [checked(ChatCompletionChunk, envelope | chunk) for chunk in chunks]
        # Only compatible servers stream their thoughts, so the SDK has no type for them.
        thought = envelope | {"choices": [{"index": 0, "delta": {"reasoning_content": say.thinking}}]}
        return [thought, *events] if say.thinking else events


class OllamaWire(Wire):
    address_variable = "OLLAMA_HOST"
    key_variable = "OLLAMA_API_KEY"
    content_type = "application/x-ndjson"
    turns = OpenAIWire.turns

    def check(self, path, headers, body):
        from ollama._types import ChatRequest, Options

        assert path == "/api/chat"
        # The server has these two, and the SDK lacks them.
        checked(ChatRequest, {name: value for name, value in body.items() if name not in ("truncate", "shift")})
        checked(Options, body["options"])

    def schema(self, body):
        return body.get("format")

    def frame(self, event):
        return json.dumps(event, ensure_ascii=False).encode() + b"\n"

    def error(self, status, message):
        return {"error": message}

    def show(self, body, window):
        from ollama._types import ShowRequest, ShowResponse

        checked(ShowRequest, body)
        facts = {"general.architecture": "llama"} | ({"llama.context_length": window} if window else {})
        return checked(ShowResponse, {"model_info": facts})

    def events(self, say):
        from ollama import ChatResponse

        messages = [{"thinking": say.thinking}] * bool(say.thinking) + [{"content": piece} for piece in say.pieces]
        events = [{"message": {"role": "assistant", **message}, "done": False} for message in messages]
        if say.ends:
            counts = {"prompt_eval_count": say.tokens[0], "eval_count": say.tokens[1]} if say.tokens else {}
            reason = {"finished": "stop", "cut off": "length"}[say.ending]
            events.append({"message": {"role": "assistant"}, "done": True, "done_reason": reason, **counts})
        return [checked(ChatResponse, event) for event in events]


class GeminiWire(Wire):
    address_variable = "GOOGLE_GEMINI_BASE_URL"
    key_variable = "GEMINI_API_KEY"
    key_header = "x-goog-api-key"

    def check(self, path, headers, body):
        from google.genai.types import Content, GenerationConfig

        assert re.fullmatch(r"/v1(beta)?/models/[^/?]+:streamGenerateContent\?alt=sse", path), path
        assert set(body) <= {"contents", "systemInstruction", "generationConfig", "continuationToken"}
        assert {turn["role"] for turn in body["contents"]} <= {"user", "model"}
        checked(list[Content], [body.get("systemInstruction", {}), *body["contents"]])
        checked(GenerationConfig, body["generationConfig"])

    def schema(self, body):
        return body["generationConfig"].get("responseJsonSchema")

    def turns(self, body):
        return [turn["parts"][0]["text"] for turn in [body["systemInstruction"], *body["contents"]]]

    def frame(self, event):
        return super().frame(event).replace(b"\n", b"\r\n")

    def error(self, status, message):
        return {"error": {"code": status, "message": message}}

    def events(self, say):
        from google.genai.types import GenerateContentResponse

        parts = [{"text": say.thinking, "thought": True}] * bool(say.thinking) + [{"text": p} for p in say.pieces]
        events = [{"candidates": [{"content": {"role": "model", "parts": [part]}}]} for part in parts]
        if say.ends:
            reason = {"finished": "STOP", "cut off": "MAX_TOKENS", "refused": "SAFETY"}.get(say.ending, say.ending)
            token = {"continuationToken": say.continuation} if say.continuation else {}
            events.append({"candidates": [{"finishReason": reason, **token}]})
            if say.tokens:
                sent, written, cached = say.tokens
                events[-1]["usageMetadata"] = {
                    "promptTokenCount": sent,
                    "candidatesTokenCount": written - written // 3,
                    "thoughtsTokenCount": written // 3,
                    "cachedContentTokenCount": cached,
                }
        return [checked(GenerateContentResponse, event) for event in events]


WIRES = {"anthropic": AnthropicWire(), "openai": OpenAIWire(), "ollama": OllamaWire(), "gemini": GeminiWire()}
