"""Greedy decoding in which a token that the validator would refuse is never chosen."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from groundwire.errors import ModelError, TruncationError
from groundwire.models.embedded.lookahead import guess_ahead
from groundwire.models.embedded.network import Scores
from groundwire.models.embedded.quote_choice import quote_endings
from groundwire.models.embedded.runaway import RunawayWatch
from groundwire.models.embedded.vocabulary import Vocabulary
from groundwire.runtime.events import warn
from groundwire.validator import Validator, Violation

Predict = Callable[[Sequence[int], int], Scores]
"""From tokens and a count, the scores that follow each of that many last tokens."""

_CLOSING_MARKS = b'"]} '
_BYTES_PER_TOKEN, _SHORTEST_CUT = 4, 12


class Steering:
    """Writes one valid document of at most `budget` tokens."""

    def __init__(
        self, validator: Validator, vocabulary: Vocabulary, budget: int, sources: Sequence[str]
    ) -> None:
        self._validator, self._vocabulary, self._budget = validator, vocabulary, budget
        self._sources = sources
        self._watch = RunawayWatch()
        self._written: list[int] = []
        if len(self._ending(validator) or ()) > budget:
            raise TruncationError(f"No valid reply fits in {budget} tokens. Raise max_tokens.")

    def write(self, prompt: Sequence[int], predict: Predict) -> Iterator[int]:
        while not self._validator.done:
            context = [*prompt, *self._written]
            guess = self._legal_start(guess_ahead(context))
            rows = predict([*context, *guess], len(guess) + 1)
            for scores, guessed in zip(rows, [*guess, None], strict=True):
                token = self._intervention() or self._best_legal(scores)
                if token is None or not self._leaves_room(token):
                    yield from self._close()
                    return
                yield self._take(token)
                if token != guessed or self._validator.done:
                    break

    def _best_legal(self, scores: Scores) -> int | None:
        if self._watch.in_endless_number():
            return None
        endings = quote_endings(bytes(self._watch.text), self._sources)
        backing = self._best_towards(endings, scores) if endings else None
        return self._best_towards([b""], scores) if backing is None else backing

    def _best_towards(self, endings: Sequence[bytes], scores: Scores) -> int | None:
        for token in self._best_first(scores):
            piece = self._vocabulary.pieces.get(token, b"")
            fits = piece and any(end.startswith(piece) or piece.startswith(end) for end in endings)
            if fits and not self._watch.pads(piece) and self._after(piece):
                return token
        return None

    def _best_first(self, scores: Scores) -> Iterator[int]:
        yield int(scores.argmax())  # Nearly always legal, which saves the sort.
        # A backslash is legal anywhere in a string, and would lead a thwarted model into \u codes.
        costs = -scores
        costs[self._vocabulary.escapes] = np.inf
        yield from costs.argsort().tolist()

    def _intervention(self) -> int | None:
        """The token that ends a runaway string or list, once the schema allows it to end."""
        closer = self._watch.closer()
        if not (closer and (tokens := self._vocabulary.spell(closer)) and self._after(closer)):
            return None
        what = "text" if closer == b'"' else "list"
        if self._watch.rambles():
            warn(f"The model repeated itself or ran on, so a {what} in its reply was cut short.")
        elif self._crowds_out_the_rest():
            warn(f"A {what} was cut short to fit the reply in its tokens. Raise max_tokens.")
        else:
            return None
        return tokens[0]

    def _crowds_out_the_rest(self) -> bool:
        """While values are still owed, one may take no more than it leaves for the others."""
        ending = self._ending(self._validator) or []
        spare = self._budget - len(self._written) - len(ending)
        long = self._watch.innermost_size() > max(spare * _BYTES_PER_TOKEN, _SHORTEST_CUT)
        return long and bool(self._filler(ending))

    def _leaves_room(self, token: int) -> bool:
        left = self._budget - len(self._written) - 1
        after = self._after(self._vocabulary.pieces[token])
        return left >= 0 and after is not None and len(self._ending(after) or ()) <= left

    def _close(self) -> Iterator[int]:
        ending = self._ending(self._validator)
        if ending is None:
            raise ModelError("The model reached a point from which no valid ending was found.")
        message = f"The model's reply was cut short after {len(self._written)} tokens"
        if filler := self._filler(ending):
            message += f". Its end is filler that only satisfies the schema: {filler}"
        warn(f"{message}. Raise max_tokens, or use a stronger model.")
        yield from map(self._take, ending)

    def _filler(self, ending: list[int]) -> str:
        text = b"".join(self._vocabulary.pieces[token] for token in ending)
        return text.decode(errors="replace") if text.strip(_CLOSING_MARKS) else ""

    def _ending(self, validator: Validator) -> list[int] | None:
        completion = validator.completion()
        return None if completion is None else self._vocabulary.spell(completion)

    def _legal_start(self, guess: Sequence[int]) -> Sequence[int]:
        guess = guess[: max(self._budget - len(self._written) - 1, 0)]
        trial = self._validator.copy()
        for count, token in enumerate(guess):
            try:
                trial.feed(self._vocabulary.pieces[token])
            except (KeyError, Violation):
                return guess[:count]
            if trial.done:
                return guess[:count]
        return guess

    def _after(self, piece: bytes) -> Validator | None:
        trial = self._validator.copy()
        try:
            trial.feed(piece)
        except Violation:
            return None
        return trial

    def _take(self, token: int) -> int:
        self._validator.feed(self._vocabulary.pieces[token])
        self._watch.feed(self._vocabulary.pieces[token])
        self._written.append(token)
        return token
