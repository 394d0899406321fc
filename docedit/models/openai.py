"""OpenAI's Chat Completions API, and the servers that copy it."""

from docedit.harness.request import Request
from docedit.models.anthropic import cached_turns
from docedit.models.base import Options, Usage
from docedit.models.endpoint import Endpoint, Json, Key, ServerAddress, setting
from docedit.models.extras import NOT_FOR_OPENAI, Extras
from docedit.models.partial import Ending, PartialCompletion
from docedit.models.remote import RemoteModel, chat_messages
from docedit.project.settings import Extra

_OPENAI = "api.openai.com"
_OPENROUTER = "openrouter.ai"
_ACCOUNT_HEADERS = {"openai-organization": "OPENAI_ORG_ID", "openai-project": "OPENAI_PROJECT_ID"}
_ENDINGS: dict[str, Ending] = {
    **dict.fromkeys(("stop", "eos", "eos_token", "end_turn"), "finished"),
    **dict.fromkeys(("length", "model_length"), "cut off"),
    "content_filter": "refused",
}


def load(model: str, options: Options) -> RemoteModel:
    address = ServerAddress("OPENAI_BASE_URL", setting("OPENAI_BASE_URL") or f"https://{_OPENAI}/v1")
    variables = ["OPENAI_API_KEY"]
    if address.url.host == _OPENROUTER:
        variables.insert(0, "OPENROUTER_API_KEY")
    elif address.is_loopback:
        variables.append("LM_API_TOKEN")
    key = Key(variables, required=address.url.host in (_OPENAI, _OPENROUTER))
    account = {header: value for header, name in _ACCOUNT_HEADERS.items() if (value := setting(name, "account"))}
    return OpenAI(model, Endpoint(address, key, account | key.as_bearer(), options.timeout), options)


class OpenAI(RemoteModel):
    provider = "openai"
    path = "/chat/completions"

    def optional_parts(self, request: Request) -> list[Extra]:
        host = self.endpoint.address.url.host
        unused: set[Extra] = set()
        if _belongs_to_openai(host):
            # OpenAI itself always gets `store`. A gateway may stand before it, so every other server is offered it.
            unused |= {*NOT_FOR_OPENAI, "store"}
        elif host.endswith(".openai.azure.com"):
            unused |= set(NOT_FOR_OPENAI)
        elif host == _OPENROUTER:
            unused.add("chat_template_kwargs")
        if not request.max_tokens:
            unused.add("max_tokens")
        # Of the models behind a gateway, only Claude needs to be told what to cache.
        if "claude" not in self.model:
            unused.add("cache_control")
        return [part for part in super().optional_parts(request) if part not in unused]

    def body(self, request: Request, extras: Extras) -> Json:
        host, fields = self.endpoint.address.url.host, extras.fields
        messages = chat_messages(request)
        if "cache_control" in fields:
            system, turns = cached_turns(request)
            messages = [{"role": "system", "content": system}, *turns] if system else turns
        body: Json = {"model": self.model, "messages": messages, "stream": True}
        if "stream_options" in fields:
            body["stream_options"] = {"include_usage": True}
        if "store" in fields or _belongs_to_openai(host):
            body["store"] = False
        if "chat_template_kwargs" in fields:
            body["chat_template_kwargs"] = {"enable_thinking": False}
        if request.max_tokens:
            body["max_tokens" if "max_tokens" in fields else "max_completion_tokens"] = request.max_tokens
        if extras.schema is not None:
            body["response_format"] = {
                "type": "json_schema",
                "json_schema": {"name": "reply", "strict": True, "schema": extras.schema},
            }
        effort = "none" if extras.think == "off" else extras.think
        if host == _OPENROUTER:
            # Otherwise it cuts the middle out of a prompt that is too long.
            body["plugins"] = [{"id": "context-compression", "enabled": False}]
            if effort:
                body["reasoning"] = {"effort": effort}
        elif effort:
            body["reasoning_effort"] = effort
        return body

    def read(self, event: Json, partial: PartialCompletion) -> None:
        if usage := event.get("usage"):
            partial.usage = Usage(
                int(usage.get("prompt_tokens") or 0),
                int(usage.get("completion_tokens") or 0),
                int((usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0),
            )
        for choice in (event.get("choices") or [])[:1]:
            # A server that cannot stream sends the whole `message`.
            delta = choice.get("delta") or choice.get("message") or {}
            partial.think(delta.get("reasoning_content") or delta.get("reasoning") or None)
            _read_content(delta.get("content"), partial)
            if delta.get("refusal"):
                partial.refuse(delta["refusal"])
            if choice.get("finish_reason") and partial.ending is None:
                partial.end(choice["finish_reason"], _ENDINGS)


def _belongs_to_openai(host: str) -> bool:
    return host == _OPENAI or host.endswith(f".{_OPENAI}")


def _read_content(content: str | list[Json] | None, partial: PartialCompletion) -> None:
    """Mistral's reasoning models send a list of chunks in place of a string."""
    if not isinstance(content, list):
        partial.write(content)
        return
    for chunk in content:
        if chunk["type"] == "text":
            partial.write(chunk["text"])
        elif chunk["type"] == "thinking":
            thought = chunk["thinking"]
            partial.think(thought if isinstance(thought, str) else "".join(part.get("text", "") for part in thought))
