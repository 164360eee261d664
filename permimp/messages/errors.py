"""The one error that users can cause and mend."""

from typing import Any

from permimp.messages.catalogue import Language, Message, say, system_language


class InputError(ValueError):
    """The data, an option or a destination is wrong. Holds every problem that was found."""

    def __init__(self, *problems: Message) -> None:
        super().__init__(*problems)
        self.problems = problems
        self.lang: Language | None = None

    def words(self, lang: Language) -> str:
        sentences = [problem.words(lang) for problem in self.problems]
        if len(sentences) == 1:
            return sentences[0]
        numbered = (f"{number}. {text}" for number, text in enumerate(sentences, start=1))
        return "\n".join([say("common.problems", lang, count=len(sentences)), *numbered])

    def __str__(self) -> str:
        return self.words(self.lang or system_language())


def refuse(code: str, /, **facts: Any) -> InputError:
    """The error for a single problem: `raise refuse("data.empty", file=name)`."""
    return InputError(Message(code, facts))
