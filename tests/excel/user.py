"""Someone in front of a spreadsheet, who selects, types, clicks and answers questions."""

import re

from permimp.excel import desktop, dialogs, home, ribbon
from permimp.excel.launch import Click
from permimp.excel.live import read_grid
from permimp.setup_sheet import SETUP_SHEET
from permimp.setup_sheet.rows import read_setup


class User:
    """Stands in for the ribbon's VBA and for the system's dialogs, and for nothing else."""

    def __init__(self, app, folder, monkeypatch):
        self.app = app
        self.problems, self.told, self.asked, self.shown = [], [], [], []
        self.answers, self.file = [], None
        (folder / "state").mkdir()
        monkeypatch.setattr(home, "folder", lambda: folder / "state")
        monkeypatch.setattr(home, "documents", lambda: folder / "Documents")
        monkeypatch.setattr(desktop, "connect", lambda hwnd=None: app)
        monkeypatch.setattr(dialogs, "tell", self._tell)
        monkeypatch.setattr(dialogs, "ask", self._ask)
        monkeypatch.setattr(dialogs, "choose", self._choose)
        monkeypatch.setattr(dialogs, "show", self.shown.append)
        monkeypatch.setattr(dialogs, "choose_file", lambda *_: self.file and str(self.file))

    def _tell(self, text, *, is_problem=False):
        (self.problems if is_problem else self.told).append(text)

    def _ask(self, text, lang):
        self.asked.append(text)
        return self.answers.pop(0)

    def _choose(self, text, buttons, lang):
        """An answer is a part of one button's text, or None for Cancel."""
        self.asked.append("\n".join([text, *buttons]))
        wanted = self.answers.pop(0)
        if wanted is None:
            return None
        (at,) = (at for at, button in enumerate(buttons) if wanted in button)
        return at

    @property
    def place(self):
        """The active workbook, its active sheet, and the selected cell."""
        book = self.app.impl.active
        return book.name, book.showing, book.selected

    def attempt(self, action, book, sheet=None, selection="$A$1", *, lang="en", answers=()):
        """Click, and return the problem that was reported, if any."""
        self.problems.clear()
        self.answers = list(answers)
        ribbon.respond(Click(action, lang, selection, sheet or book.sheets[0].name, book.name))
        assert not self.answers, "a question was not asked"
        assert self.app.status_bar is False
        assert self.app.screen_updating is True
        assert not re.findall(r"--[a-z]+", "".join([*self.problems, *self.told, *self.asked]))
        return "".join(self.problems)

    def click(self, *arguments, **keywords):
        problem = self.attempt(*arguments, **keywords)
        log = home.log_path().read_text(encoding="utf-8") if home.log_path().exists() else ""
        assert not problem + log, problem + log

    def setup(self, book):
        return read_setup(read_grid(book.sheets[SETUP_SHEET]))

    def fill_in(self, book, roles=(), labels=(), **options):
        """Options go by their names here, and `roles` and `labels` by the columns'."""
        form, setup = book.sheets[SETUP_SHEET], self.setup(book)
        cells = {row.name: row.cell for row in setup.columns}
        for name, role in dict(roles).items():
            form.range(cells[name]).raw_value = role
        for name, label in dict(labels).items():
            form.range(re.sub("^B", "F", cells[name])).raw_value = label
        for row in setup.options:
            if row.name in options:
                form.range(row.cell).raw_value = options[row.name]
