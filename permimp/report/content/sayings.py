"""How a section's template reaches the statements, and what the further methods add to it."""

from collections.abc import Callable, Sequence
from typing import Any

from markupsafe import Markup

from permimp.messages import Language
from permimp.report.templating import Templates, bundled
from permimp.statements import Statement


class Sayings:
    """`methods` are the names of those that ran."""

    def __init__(
        self,
        templates: Templates,
        lang: Language,
        statements: Sequence[Statement],
        methods: Sequence[str],
    ) -> None:
        self._templates, self._statements = templates, statements
        self._of_methods = [f"{lang}/methods/{name}.j2" for name in methods]
        self._with_words = [*self._of_methods, *bundled(f"{lang}/statements")]

    def stated(self, topic: str) -> list[Statement]:
        return [statement for statement in self._statements if statement.topic == topic]

    def say(self, topic: str, between: str = " ") -> Markup:
        """The topic's statements, each in the words of the macro that has its code for a name."""
        said = (self.words_for(it.code)(**it.facts) for it in self.stated(topic))
        return Markup(between).join(said)

    def words_for(self, code: str) -> Callable[..., Any]:
        for template in self._with_words:
            if macro := self._templates.macro(template, code):
                return macro
        raise LookupError(f"no template has the macro {code}")

    def slot(self, name: str, caller: Callable[[], Markup] = Markup) -> Markup:
        """What the methods' macros of that name write, or else the body of `{% call slot(…) %}`."""
        macros = (self._templates.macro(template, name) for template in self._of_methods)
        written = Markup(" ").join(macro() for macro in macros if macro)
        return written if written.strip() else caller()
