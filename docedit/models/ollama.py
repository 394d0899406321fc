"""Ollama's own chat API, which alone lets a client size the context window."""

import shlex
from dataclasses import replace

from docedit.harness.request import Message, Request, estimate_tokens
from docedit.models.base import OnProgress, Options, Progress, Usage, ignore_progress
from docedit.models.endpoint import Endpoint, Json, Key, ServerAddress, setting
from docedit.models.extras import Extras
from docedit.models.failure import Failure, FailureKind
from docedit.models.partial import WAITING, PartialCompletion
from docedit.models.remote import RemoteModel, chat_messages

_SMALLEST_WINDOW = 8192
# The bound on widening, for a model whose trained length the server does not tell.
_LARGEST_WINDOW = 262_144
_LEAST_REPLY_TOKENS = 4096
_TEMPLATE_TOKENS = 256
# A server that cuts a prompt keeps a few leading tokens, so the count it reports is a little off.
_CUT_TOLERANCE = 8


def load(model: str, options: Options) -> RemoteModel:
    address = ServerAddress("OLLAMA_HOST", _with_defaults(setting("OLLAMA_HOST")))
    key = Key(["OLLAMA_API_KEY"], required=False)
    return Ollama(model, Endpoint(address, key, key.as_bearer(), options.timeout), options)


def _with_defaults(host: str) -> str:
    """Read OLLAMA_HOST as Ollama does: the scheme, the host and the port are each optional."""
    if "://" not in host:
        authority, slash, path = host.partition("/")
        has_port = ":" in authority.rpartition("@")[2].rpartition("]")[2]
        host = f"http://{authority}{'' if has_port else ':11434'}{slash}{path}"
    # The server reads the same variable, to which 0.0.0.0 means every interface.
    return host.replace("://0.0.0.0", "://127.0.0.1", 1).replace("://:", "://127.0.0.1:", 1)


class Ollama(RemoteModel):
    provider = "ollama"
    path = "/api/chat"

    def __init__(self, model: str, endpoint: Endpoint, options: Options) -> None:
        super().__init__(model, endpoint, options)
        self._description: Json | None = None
        # It only grows, because the server reloads the model whenever it changes.
        self._window_in_use = _SMALLEST_WINDOW

    def missing_model_advice(self) -> str:
        return f"Run `ollama pull {shlex.quote(self.name.partition(':')[2])}`, or check OLLAMA_HOST."

    def window(self, on_progress: OnProgress = ignore_progress) -> int | None:
        try:
            return self._trained_length(on_progress)
        except Failure:
            # `complete` meets the same failure, and explains it.
            return None

    def _trained_length(self, on_progress: OnProgress) -> int | None:
        if self._description is None:
            replies = list(self.endpoint.post("/api/show", {"model": self.model}, lambda: on_progress(WAITING)))
            facts = replies[0].get("model_info") if replies else None
            self._description = facts if isinstance(facts, dict) else {}
        length = self._description.get(f"{self._description.get('general.architecture')}.context_length")
        return length if isinstance(length, int) and length > 0 else None

    def body(self, request: Request, extras: Extras) -> Json:
        body: Json = {
            "model": self.model,
            "messages": chat_messages(request),
            "stream": True,
            "truncate": False,
            "shift": False,
            "options": {"num_predict": request.max_tokens} if request.max_tokens else {},
        }
        if extras.schema is not None:
            body["format"] = extras.schema
        if extras.think:
            body["think"] = False if extras.think == "off" else extras.think
        return body

    def ask(self, request: Request, extras: Extras, partial: PartialCompletion, on_progress: OnProgress) -> None:
        """Size the window for the request, and widen it for as long as the request overflows."""
        largest = self._trained_length(on_progress) or _LARGEST_WINDOW
        tokens = estimate_tokens(request.as_text())
        if tokens >= largest:
            raise Failure(FailureKind.TOO_LONG, f"about {tokens} tokens, and the window holds {largest}")
        needed = tokens + (request.max_tokens or max(tokens, _LEAST_REPLY_TOKENS))
        while True:
            with self._lock:
                window = self._window_in_use = min(largest, max(self._window_in_use, _power_of_two_from(needed)))
            try:
                return self._ask_within(window, request, extras, partial, on_progress)
            except Failure as failure:
                if failure.kind is not FailureKind.TOO_LONG or window == largest:
                    raise
            notice = f"The request overflowed a window of {window} tokens, so asking again with a wider one."
            on_progress(Progress(notice, notice=True))
            needed = window * 2
            partial.clear()

    def _ask_within(
        self, window: int, request: Request, extras: Extras, partial: PartialCompletion, on_progress: OnProgress
    ) -> None:
        """Old servers ignore `truncate` and `shift`, so the token counts are checked for signs of a cut."""
        prompt = request.as_text()
        # A token is at least one byte, so a prompt with fewer bytes than the window cannot overflow it.
        may_overflow = len(prompt.encode("utf-8", "replace")) + _TEMPLATE_TOKENS > window
        body = self.body(_as_one_turn(request) if may_overflow else request, extras)
        body["options"]["num_ctx"] = window
        self.stream(body, partial, on_progress)
        read = partial.usage.input_tokens
        was_cut = may_overflow and min(abs(read - window), abs(read - window // 2)) <= _CUT_TOLERANCE
        # A server that allows less than it was asked for cuts at a round size of its own.
        was_capped = 1000 < read < estimate_tokens(prompt) // 2 and _is_near_power_of_two(read)
        was_shifted = partial.ending == "finished" and read + partial.usage.output_tokens > window
        if was_cut or was_capped or was_shifted:
            raise Failure(FailureKind.TOO_LONG, f"Ollama dropped part of it to fit; it was asked for {window} tokens")
        if may_overflow and not read:
            raise Failure(FailureKind.TOO_LONG, "it may not fit, and Ollama did not say how much of it was read")

    def read(self, event: Json, partial: PartialCompletion) -> None:
        message = event.get("message") or {}
        partial.think(message.get("thinking") or None)
        partial.write(message.get("content"))
        if event.get("done"):
            partial.usage = Usage(int(event.get("prompt_eval_count") or 0), int(event.get("eval_count") or 0))
            partial.ending = "cut off" if event.get("done_reason") == "length" else "finished"
            partial.closed = True


def _as_one_turn(request: Request) -> Request:
    """An old server drops whole turns without a trace, whereas cutting a single turn shows in its counts."""
    if len(request.messages) == 1:
        return request
    return replace(request, messages=(Message("user", replace(request, system="").as_text().strip()),))


def _power_of_two_from(number: int) -> int:
    return 1 << (number - 1).bit_length()


def _is_near_power_of_two(number: int) -> bool:
    return _power_of_two_from(number - _CUT_TOLERANCE) <= number + _CUT_TOLERANCE
