"""The one error that users can cause and mend."""

from typing import Any

from permimp.messages.answers import Answer, as_flags, as_keywords
from permimp.messages.catalogue import Language, Message, say, system_language


class InputError(ValueError):
    """The data, an option or a destination is wrong. Holds every problem that was found."""

    def __init__(self, *problems: Message) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.lang: Language | None = None
        # One answer to each question among the problems, such that all of them fit together.
        self.suggested: Answer = {}

    def words(self, lang: Language, retry: Message | None = None) -> str:
        """The suggested answers, the problems, and how to `retry` with those answers."""
        lines = [problem.words(lang) for problem in self.problems]
        if len(lines) > 1:
            numbered = [f"{number}. {text}" for number, text in enumerate(lines, start=1)]
            lines = [say("common.problems", lang, count=len(lines)), *numbered]
        if self.suggested:
            lines.insert(0, say("common.suggested", lang, flags=as_flags(self.suggested)))
            lines += [retry.words(lang)] if retry else []
        return "\n".join(lines)

    def __str__(self) -> str:
        retry = Message("common.retry.python", {"keywords": as_keywords(self.suggested)})
        return self.words(self.lang or system_language(), retry)


def refuse(code: str, /, **facts: Any) -> InputError:
    """The error for a single problem: `raise refuse("data.empty", file=name)`."""
    return InputError(Message(code, facts))
