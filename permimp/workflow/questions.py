"""Gathers all of a table's questions into one message, with answers that fit together.

An answer can raise the next question: once 999 means "no answer", the table has blanks. So the
likeliest answers are tried out, without fitting anything, until the table would run.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from permimp.data.dataset.build import build_dataset
from permimp.data.load import load_table
from permimp.messages import InputError, Message
from permimp.messages.answers import Answer, combined
from permimp.options import Options, parse_options

# Each try reads the table again.
_MOST_TRIES = 12


@contextmanager
def all_questions(source: Any, options: Options) -> Iterator[None]:
    """Around reading and analysing `source`: a question that is raised brings all the others."""
    try:
        yield
    except InputError as error:
        if not any(problem.answers for problem in error.problems):
            raise
        route = _Rehearsal(source, options).follow(_Route((), {}), error.problems)
        gathered = InputError(*route.problems)
        gathered.suggested = route.answers
        raise gathered from None


@dataclass(frozen=True)
class _Route:
    """The problems met so far, and the answers given to them."""

    problems: tuple[Message, ...]
    answers: Answer

    @property
    def dead_ends(self) -> int:
        return sum(not problem.answers for problem in self.problems)


class _Rehearsal:
    def __init__(self, source: Any, options: Options) -> None:
        self._source = source
        self._given = options.model_dump()
        self._tries_left = _MOST_TRIES

    def follow(self, route: _Route, problems: Sequence[Message]) -> _Route:
        """Answer `problems` and what comes of that, in the way that meets the fewest dead ends."""
        known = set(map(_topic, route.problems))
        new = [problem for problem in problems if _topic(problem) not in known]
        here = _Route((*route.problems, *new), route.answers)
        routes = []
        for answers in _choices([problem for problem in new if problem.answers]):
            onward = _Route(here.problems, combined(here.answers, *answers))
            if self._tries_left:
                onward = self.follow(onward, self._problems_under(onward.answers))
            routes.append(onward)
            if onward.dead_ends == here.dead_ends or not self._tries_left:
                break
        return min(routes, key=lambda it: it.dead_ends, default=here)

    def _problems_under(self, answers: Answer) -> Sequence[Message]:
        self._tries_left -= 1
        try:
            options = parse_options(combined(self._given, answers))
            dataset = build_dataset(load_table(self._source, options), options)
            from permimp.analysis.plan import make_plan

            make_plan(dataset, options)
        except InputError as error:
            return error.problems
        return ()


def _topic(problem: Message) -> tuple[str, Any]:
    """The same for a problem that comes again with other counts or cells."""
    return problem.code, problem.facts.get("name")


def _choices(questions: Sequence[Message]) -> Iterator[list[Answer]]:
    """The likeliest answers to all, then the same with one of them changed."""
    likeliest = [question.answers[0] for question in questions]
    if likeliest:
        yield likeliest
    for at, question in enumerate(questions):
        for other in question.answers[1:]:
            yield [*likeliest[:at], other, *likeliest[at + 1 :]]
