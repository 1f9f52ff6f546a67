"""A chat model on an OpenAI-compatible server."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, Field, ValidationError

from workbench.errors import WorkbenchError
from workbench.models.language.configuration import Server
from workbench.models.language.connection import connect
from workbench.models.language.failures import NOT_A_COMPLETION, describe_failure
from workbench.models.language.protocol import Candidate
from workbench.models.language.replies import first_sentence, is_plain, usable

SAMPLING_TEMPERATURE = 0.7
SAMPLE_SCORE = -0.1  # beside 0 for the greedy reply, so that a sample is chosen only if it suits the tree better
SHORTEST_REAL_SECRET = 8  # placeholders such as `none` and `EMPTY` are also words


class _Message(BaseModel):
    content: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Completion(BaseModel):
    """The part of a reply that is used. The client itself passes on any body unchecked."""

    choices: list[_Choice] = Field(min_length=1)


class ServedGenerator:
    follows_instructions = True

    def __init__(self, model: str, max_tokens: int, server: Server) -> None:
        self.description = model
        self.concurrency = server.concurrency
        self._max_tokens = max_tokens
        self._server = server
        self._client = connect(server)
        # Shared by all callers, so that the server never has more than `concurrency` requests in hand.
        self._requests = ThreadPoolExecutor(server.concurrency)

    def can_spell(self, text: str) -> bool:
        return is_plain(text)

    def frame(self, prompt: str) -> str:
        return prompt  # the server applies the chat template

    def generate(self, prompts: Sequence[str], count: int) -> list[list[Candidate]]:
        """The greedy reply and `count` - 1 samples, a request each: many servers lack `n` and log-probabilities."""
        jobs = [(prompt, seed) for prompt in prompts for seed in range(count)]
        candidates = iter(list(self._requests.map(lambda job: self._candidate(*job), jobs)))
        return [usable(islice(candidates, count), self.description, self._max_tokens) for _ in prompts]

    def _candidate(self, prompt: str, seed: int) -> Candidate:
        options = {"temperature": SAMPLING_TEMPERATURE, "seed": seed} if seed else {"temperature": 0}
        choice = self._complete(prompt, {"max_tokens": self._max_tokens, **options})
        sentence = first_sentence(choice.message.content or "", prompt, finished=choice.finish_reason != "length")
        for secret in self._server.secrets:
            if len(secret) >= SHORTEST_REAL_SECRET and secret in sentence and secret not in prompt:
                raise WorkbenchError("The language model server answered with its credentials, not with a sentence.")
        return Candidate(sentence, SAMPLE_SCORE if seed else 0.0)

    def _complete(self, prompt: str, options: dict[str, Any]) -> _Choice:
        body = {"model": self.description, "messages": [{"role": "user", "content": prompt}], **options}
        try:
            reply = self._client.post("/chat/completions", body=body, cast_to=httpx2.Response)
            return _Completion.model_validate_json(reply.content).choices[0]
        except ValidationError:
            failure = NOT_A_COMPLETION
        except openai.APIError as error:
            failure = describe_failure(error, self._server)
            if isinstance(error, openai.BadRequestError | openai.UnprocessableEntityError):
                # Some models take no temperature, seed or max_tokens, and say so.
                accepted = {name: value for name, value in options.items() if name not in error.message}
                if accepted != options:
                    return self._complete(prompt, accepted)
        # The original error may quote the key, so no traceback must show it.
        raise WorkbenchError(failure) from None
