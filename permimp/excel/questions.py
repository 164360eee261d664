"""A table's questions, as the add-in puts them: the answers go on the Setup sheet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from permimp.data.load import load_table
from permimp.data.records import Grid, Table
from permimp.messages import InputError, Language, Message, say
from permimp.messages.answers import Answer, combined, flag
from permimp.options import Options, parse_options
from permimp.setup_sheet.rows import SINGLE_ROLES, Setup
from permimp.workflow.questions import all_questions

# The options that name columns have no row: the columns get a role.
_ROLES = {role: role for role in SINGLE_ROLES} | {
    "exclude": "ignore",
    "include": "feature",
    "features": "feature",
    "categorical": "category",
}


class _SetupQuestions(InputError):
    """Ends by saying what to choose on the Setup sheet."""

    def __init__(self, error: InputError, setup: Setup, options: Options) -> None:
        super().__init__(*error.problems)
        self.suggested = error.suggested
        self._choices = list(_choices(error.suggested, setup, options))

    def words(self, lang: Language, retry: Message | None = None) -> str:
        choices = "\n".join(choice.words(lang) for choice in self._choices)
        return super().words(lang, Message("common.retry.setup", {"choices": choices}))


@contextmanager
def setup_questions(grid: Grid, setup: Setup, options: Options) -> Iterator[None]:
    """`all_questions`, for a table that a Setup sheet describes."""
    try:
        with all_questions(grid, options):
            yield
    except InputError as error:
        if not error.suggested:
            raise
        raise _SetupQuestions(error, setup, options) from None


def _choices(answer: Answer, setup: Setup, options: Options) -> Iterator[Message]:
    rows = {row.name for row in setup.options}
    for name, value in answer.items():
        if name in _ROLES:
            # In the sheet's language, which its drop-down lists are in.
            role = say(f"setup.role.{_ROLES[name]}", options.lang)
            for column in value if isinstance(value, tuple) else [value]:
                yield Message("excel.choice.role", {"column": column, "role": role})
            continue
        if isinstance(value, bool):
            value = say("common.yes" if value else "common.no", options.lang)
        elif isinstance(value, tuple):
            # One cell holds them all, with those that it has now.
            value = "; ".join(dict.fromkeys([*getattr(options, name), *value]))
        kind = "option" if name in rows else "new_option"
        yield Message(f"excel.choice.{kind}", {"flag": flag(name), "value": value})


@dataclass(frozen=True)
class Provisional:
    """A table, read with the likeliest answers to the questions that it raised."""

    table: Table
    questions: tuple[Message, ...]
    answers: Answer


def read_provisionally(grid: Grid, options: Options) -> Provisional:
    """For Set up, which has to write the sheet before anything can be answered on it."""
    questions: list[Message] = []
    answers: Answer = {}
    while True:
        try:
            table = load_table(grid, parse_options(combined(options.model_dump(), answers)))
        except InputError as error:
            new = [problem for problem in error.problems if problem.answers]
            more = combined(answers, *(question.answers[0] for question in new))
            # The header names the sheet's rows, so that question cannot wait.
            if more == answers or "no_header" in more:
                raise
            questions, answers = questions + new, more
        else:
            return Provisional(table, tuple(questions), answers)
