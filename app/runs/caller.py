"""Asking a model within a run: paced, retried, capped, and never twice for a reply that is stored."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, replace
from http import HTTPStatus

from ...judge.errors import ProofdeskError
from ...judge.ids import event_id, now_ms
from ...judge.models import cut_prompts
from ...judge.models.calls import Call, request_hash
from ...judge.models.chat import NO_REPLY, Chat, ChatReply, Outcome, Usage
from ...judge.models.client import HttpExchange, ModelClient
from ...judge.models.prices import cost_of, has_prices
from ...judge.models.providers import reply_limit
from ...judge.models.settings import Endpoint, RunSettings
from ...storage.queries import calls
from ...storage.store import Store
from . import access
from .control import Budget, Pace, RunOptions
from .report import Meter
from .workers import Committer

MAX_ERRORS_IN_A_ROW = 12
MAX_CUT_OFF, AMONG_LATEST = 5, 10
_LEAST_LIMIT = 1024
_FEW_TOKENS = "The server counted far fewer input tokens than were sent, so it may be cutting prompts short. "


@dataclass(frozen=True, slots=True)
class Purpose:
    """Who asks, and about what. Requests that differ in `subject` or `step` never share a reply."""

    owner: str
    subject: str
    step: tuple[str | int, ...] = ()


class Caller:
    """Safe to share between a run's threads. It knows nothing of judges: any `Chat` will do."""

    def __init__(
        self, store: Store, endpoint: Endpoint, run_settings: RunSettings, options: RunOptions
    ) -> None:
        control, cap = options.control, options.cap
        self._key = options.key or access.find_key(endpoint, run_settings)
        if cap is not None and not has_prices(endpoint, run_settings):
            raise ProofdeskError(
                f"A spending cap needs prices, and none are listed for “{endpoint.model}” "
                f"at {endpoint.origin}. Enter them first."
            )
        self.meter = Meter()
        self.max_tokens = reply_limit(endpoint, run_settings)
        self._store, self._control = store, control
        self._endpoint, self._run_settings = endpoint, run_settings
        self._clients = [self._client(limit) for limit in self._limits()]
        self._provider = self._clients[0].provider
        self._pace = Pace(
            control, concurrency=run_settings.concurrency, per_minute=run_settings.requests_per_minute
        )
        advice = (
            f"Raise the cap, or lower max_tokens: each call sets aside {self.max_tokens:,} for its reply."
        )
        self._budget = Budget(control, cap, advice)
        self._committer = Committer(store)
        self._looking_up = threading.Lock()  # or each worker would open a connection of its own
        self._counting = threading.Lock()
        self._errors_in_a_row = 0
        self._known_contexts: set[int] = set()
        self._latest: deque[Outcome] = deque(maxlen=AMONG_LATEST)

    def ask(
        self, chat: Chat, purpose: Purpose, *, check: Callable[[str], object], retry_failed: bool = False
    ) -> Call:
        """The stored reply, else a new one, which is on the disk when this returns.

        `check` raises `ProofdeskError` for a reply that is `invalid`. Raises `StoppedError` if the run stops
        before there is a reply.
        """
        call = self._ask(chat, purpose, check, retry_failed)
        is_doubtful = call.outcome == "prompt_cut" and not cut_prompts.was_cut(call, self._provider, chat)
        if not is_doubtful or call.input_tokens in self._known_contexts:
            return call
        again = self._ask(cut_prompts.lengthened(chat), purpose, check, retry_failed, shorter=call)
        if call.input_tokens and again.input_tokens == call.input_tokens:
            self._known_contexts.add(call.input_tokens)
        return again

    def _ask(
        self,
        chat: Chat,
        purpose: Purpose,
        check: Callable[[str], object],
        retry_failed: bool,
        shorter: Call | None = None,
    ) -> Call:
        """`shorter` is the call that may have been cut, if `chat` is its request lengthened."""
        asked = request_hash(self._endpoint, chat, purpose.subject, *purpose.step)
        with self._looking_up, self._store.read() as db:
            stored = calls.best(db, asked)
        if stored:
            stored = self._checked(stored, chat, check, shorter)
            if stored.outcome == "ok" or (self._is_final(stored) and not retry_failed):
                return stored
        exchange, tries, duration_ms = self._send(chat)
        reply, usage = exchange.reply, exchange.reply.usage
        sizes = {
            "max_tokens": self.max_tokens,
            "estimated_tokens": self._provider.input_tokens(chat),
            "cache_write_tokens": usage.cache_write_tokens,
            "context_tokens": exchange.context_tokens,
        }
        call = Call(
            event_id(),
            asked,
            purpose.owner,
            purpose.subject,
            reply.outcome,
            reply.why,
            reply.text,
            reply.model,
            exchange.http_status,
            exchange.body,
            chat.to_json() | sizes,
            usage.input_tokens,
            usage.output_tokens,
            usage.cached_tokens,
            usage.reasoning_tokens,
            cost=self._cost(usage),
            tries=tries,
            duration_ms=duration_ms,
            created_ms=now_ms(),
        )
        call = self._checked(call, chat, check, shorter)
        self._committer.commit([call])
        self._count(call, chat, failed_before=stored is not None)
        return call

    def prepay(self, price: float) -> None:
        """Count something other than a reply against the cap. Raises `StoppedError` if it does not fit."""
        self._budget.prepay(price)
        self._add_cost(price)

    def correct(self, difference: float) -> None:
        """For a bill that differs from what was prepaid."""
        self._budget.correct(difference)
        self._add_cost(difference)

    def close(self) -> None:
        for client in self._clients:
            client.close()

    def _add_cost(self, amount: float) -> None:
        if amount:
            with self._counting:
                self.meter.cost = (self.meter.cost or 0) + amount

    def _limits(self) -> list[int]:
        """A limit that nobody chose may be more than the model has room for, so halves of it stand by."""
        limits = [self.max_tokens]
        is_chosen = self._run_settings.max_tokens or self._endpoint.max_tokens
        while not is_chosen and limits[-1] // 2 >= _LEAST_LIMIT:
            limits.append(limits[-1] // 2)
        return limits

    def _client(self, max_tokens: int) -> ModelClient:
        endpoint = self._endpoint.model_copy(update={"max_tokens": max_tokens})
        return ModelClient(endpoint, self._key, timeout_s=self._run_settings.timeout_s)

    def _cost(self, usage: Usage) -> float | None:
        """No request takes no tokens: some gateways write 0 for a count that they do not have."""
        return cost_of(usage, self._endpoint, self._run_settings) if usage.input_tokens else None

    def _is_final(self, failure: Call) -> bool:
        """Whether asking again would pay for the same failure."""
        if failure.outcome == "truncated":
            return bool(failure.request.get("max_tokens", 0) >= self.max_tokens)
        return was_replied_to(failure)

    def _checked(self, call: Call, chat: Chat, check: Callable[[str], object], shorter: Call | None) -> Call:
        if shorter and call.input_tokens:
            seems_cut = not cut_prompts.grew(shorter, call)
        else:
            seems_cut = cut_prompts.may_be_cut(call, self._provider, chat)
        if seems_cut or cut_prompts.was_cut(call, self._provider, chat):
            why = f"The server dropped part of the prompt to fit the model's context. {cut_prompts.CURE}"
            return replace(call, outcome="prompt_cut", why=why)
        if call.outcome == "ok":
            try:
                check(call.text)
            except ProofdeskError as error:
                return replace(call, outcome="invalid", why=f"No answer could be read: {error}.")
        return call

    def _send(self, chat: Chat) -> tuple[HttpExchange, int, int]:
        """With the number of tries, and the milliseconds that the last took."""
        for client in self._clients:
            exchange, tries, duration_ms = self._send_through(client, chat)
            if not (exchange.fault and exchange.fault.remedy == "lower the limit"):
                break
        return exchange, tries, duration_ms

    def _send_through(self, client: ModelClient, chat: Chat) -> tuple[HttpExchange, int, int]:
        try:
            provider, request = client.provider, client.encode(chat)
        except ProofdeskError as error:  # a picture that turns out to be damaged fails its own item only
            return HttpExchange(ChatReply("error", why=str(error))), 0, 0
        worst = self._cost(Usage(provider.input_tokens(chat), provider.max_tokens)) or 0
        tries = 0
        while True:
            tries += 1
            backoff_s = provider.backoff(tries)
            exchange, duration_ms = self._try(client, request, worst, backoff_s)
            if exchange.unreachable and tries > self._run_settings.retries:
                self._control.stop("fault", exchange.reply.why)
            if not exchange.fault or exchange.fault.remedy != "retry" or tries > self._run_settings.retries:
                return exchange, tries, duration_ms
            if exchange.fault.wait_s is None:
                self._control.wait(backoff_s)

    def _try(
        self, client: ModelClient, request: bytes, worst: float, backoff_s: float
    ) -> tuple[HttpExchange, int]:
        with self._pace.slot():
            reserved, cost = self._budget.reserve(worst), 0.0
            try:
                self._control.wait()
                started = time.monotonic()
                exchange = client.send(request)
                billed = self._cost(exchange.reply.usage)
                cost = reserved * exchange.maybe_billed if billed is None else billed
                if (fault := exchange.fault) and fault.remedy == "stop":
                    self._control.stop("fault", fault.why)
                elif fault and fault.wait_s is not None:
                    self._pace.hold(fault.wait_s or backoff_s)
            finally:
                self._budget.settle(reserved, cost)
        return exchange, round((time.monotonic() - started) * 1000)

    def _count(self, call: Call, chat: Chat, *, failed_before: bool) -> None:
        meter = self.meter
        with self._counting:
            meter.calls += 1
            meter.input_tokens += call.input_tokens or 0
            meter.output_tokens += call.output_tokens or 0
            if call.cost is not None:
                meter.cost = (meter.cost or 0) + call.cost
            counted = call.input_tokens
            if call.outcome == "ok" and counted and cut_prompts.is_too_few(counted, self._provider, chat):
                meter.warning = _FEW_TOKENS + cut_prompts.CURE
            self._stop_if_hopeless(call, failed_before=failed_before)

    def _stop_if_hopeless(self, call: Call, *, failed_before: bool) -> None:
        if call.outcome not in NO_REPLY:
            self._errors_in_a_row = 0
        # Requests that always fail come first in a rerun, and must not keep it from the new ones.
        elif not failed_before and call.http_status != HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            self._errors_in_a_row += 1
        if self._errors_in_a_row >= MAX_ERRORS_IN_A_ROW:
            self._control.stop("fault", f"Stopped after {MAX_ERRORS_IN_A_ROW} errors in a row. {call.why}")
        self._latest.append(call.outcome)
        if self._latest.count("truncated") >= MAX_CUT_OFF:
            self._control.stop(
                "fault",
                f"Stopped: {MAX_CUT_OFF} of the latest replies were cut off. The limit is "
                f"{self.max_tokens:,} tokens, reasoning included. Raise max_tokens, or lower the effort.",
            )


def was_replied_to(call: Call) -> bool:
    """False if no model answered what was asked, so that asking again pays for nothing twice."""
    if call.outcome == "error":
        return call.input_tokens is not None
    return call.outcome not in NO_REPLY
