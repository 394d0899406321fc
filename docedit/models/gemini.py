"""Google's generateContent API."""

from urllib.parse import quote

from docedit.harness.request import Request
from docedit.models.base import OnProgress, Options, Usage
from docedit.models.endpoint import Endpoint, Json, Key, ServerAddress, setting
from docedit.models.extras import THINKING_BUDGETS, Extras
from docedit.models.partial import Ending, PartialCompletion
from docedit.models.remote import RemoteModel

_MOST_PARTS = 16
_ENDINGS: dict[str, Ending] = {
    "STOP": "finished",
    **dict.fromkeys(("MAX_TOKENS", "CONTINUATION"), "cut off"),
    **dict.fromkeys(("SAFETY", "RECITATION", "LANGUAGE", "BLOCKLIST", "PROHIBITED_CONTENT", "SPII"), "refused"),
}


def load(model: str, options: Options) -> RemoteModel:
    variable = "GOOGLE_GEMINI_BASE_URL"
    address = ServerAddress(variable, setting(variable) or "https://generativelanguage.googleapis.com")
    key = Key(["GOOGLE_API_KEY", "GEMINI_API_KEY"], required=True)
    return Gemini(model, Endpoint(address, key, {"x-goog-api-key": key.value}, options.timeout), options)


class Gemini(RemoteModel):
    provider = "gemini"

    @property
    def path(self) -> str:
        version = "v1beta" if any(tag in self.model for tag in ("-latest", "-preview", "-exp")) else "v1"
        return f"/{version}/models/{quote(self.model.removeprefix('models/'), safe='')}:streamGenerateContent?alt=sse"

    def body(self, request: Request, extras: Extras) -> Json:
        config: Json = {}
        if request.max_tokens:
            config["maxOutputTokens"] = request.max_tokens
        if extras.schema is not None:
            config |= {"responseMimeType": "application/json", "responseJsonSchema": extras.schema}
        if think := extras.think:
            if self.model.removeprefix("models/").startswith("gemini-2.5"):
                config["thinkingConfig"] = {"thinkingBudget": THINKING_BUDGETS[think]}
            else:
                config["thinkingConfig"] = {"thinkingLevel": "MINIMAL" if think == "off" else think.upper()}
            if think != "off":
                config["thinkingConfig"]["includeThoughts"] = True
        body: Json = {
            "contents": [
                {"role": "model" if message.role == "assistant" else "user", "parts": [{"text": message.text}]}
                for message in request.messages
            ],
            "generationConfig": config,
        }
        if request.system:
            body["systemInstruction"] = {"parts": [{"text": request.system}]}
        return body

    def ask(self, request: Request, extras: Extras, partial: PartialCompletion, on_progress: OnProgress) -> None:
        """A long reply comes in parts, each asked for with the token that ended the one before."""
        body = self.body(request, extras)
        for _ in range(_MOST_PARTS):
            earlier = partial.usage
            partial.usage, partial.ending, partial.continuation = Usage(), None, None
            self.stream(body, partial, on_progress)
            partial.usage += earlier
            if partial.continuation is None:
                return
            body["continuationToken"] = partial.continuation

    def read(self, event: Json, partial: PartialCompletion) -> None:
        if usage := event.get("usageMetadata"):
            partial.usage = Usage(
                int(usage.get("promptTokenCount") or 0),
                int(usage.get("candidatesTokenCount") or 0) + int(usage.get("thoughtsTokenCount") or 0),
                int(usage.get("cachedContentTokenCount") or 0),
            )
        if reason := (event.get("promptFeedback") or {}).get("blockReason"):
            partial.refuse(reason)
        for candidate in (event.get("candidates") or [])[:1]:
            for part in (candidate.get("content") or {}).get("parts") or []:
                (partial.think if part.get("thought") else partial.write)(part.get("text"))
            if (reason := candidate.get("finishReason")) not in (None, "FINISH_REASON_UNSPECIFIED"):
                partial.end(reason, _ENDINGS)
            if reason == "CONTINUATION":
                partial.continuation = candidate.get("continuationToken")
