"""A table's questions, as the add-in puts them: a click writes the answer on the Setup sheet."""

from dataclasses import dataclass

from permimp.data.load import load_table
from permimp.data.records import Grid, Table
from permimp.excel import dialogs
from permimp.excel.session import ExcelSession
from permimp.excel.setup_request import setup_cells
from permimp.excel.sheets import replace_setup
from permimp.excel.wording import answer_words
from permimp.messages import InputError, Message
from permimp.messages.answers import Answer, combined
from permimp.options import Options, parse_options
from permimp.progress import Cancelled
from permimp.setup_sheet.answering import with_answer
from permimp.setup_sheet.choices import option_choices
from permimp.setup_sheet.rows import read_setup


def settle(session: ExcelSession, error: InputError) -> Answer:
    """Ask the first of the error's questions, and write the answer on the Setup sheet.

    One at a time, because an answer can end or change the other questions. An error that no
    answer can settle is raised again, so that the user mends the table first.
    """
    if not all(problem.answers for problem in error.problems):
        raise error
    question, lang = error.problems[0], session.click.lang
    if question.cell:
        session.point_at(*question.cell)
    session.show_status(session.say("waiting"))
    text = f"{question.words(lang)}\n\n{session.say('answer_is_kept')}"
    picked = dialogs.choose(text, [answer_words(it, lang) for it in question.answers], lang)
    if picked is None:
        raise Cancelled
    # Only now: the sheet may have been edited while the question was open.
    setup = read_setup(setup_cells(session))
    sheet_lang = option_choices(setup.options)[0].get("lang", lang)
    replace_setup(session.book, with_answer(setup, question.answers[picked]), sheet_lang)
    return question.answers[picked]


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
