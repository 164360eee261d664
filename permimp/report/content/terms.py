"""The run's scorer and model as templates see them: their declarations, and their words."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from markupsafe import Markup

from permimp.messages.catalogue import entry
from permimp.results import Results

# Capitals are read as letters: an XGBoost model.
_VOWEL_SOUND = re.compile("[aeio]|[AEFHILMNORSX][A-Z]")


@dataclass(frozen=True)
class ScorerTerms:
    """See `Scorer`, and `messages/*/scorers.toml`."""

    is_error: bool
    unit_power: int
    response: str
    metric: str | None
    formula: str | None
    in_text: Markup
    article: str
    definition: Markup
    symbols: Markup
    chance: Markup


@dataclass(frozen=True)
class ModelTerms:
    """See `messages/*/models.toml`."""

    in_text: Markup
    article: str
    library: str
    # A <cite> tag, and the <source> that it needs if the references lack it.
    citation: Markup
    source: Markup
    # What its hyperparameters mean, by name.
    glosses: Mapping[str, str]


def scorer_terms(results: Results) -> ScorerTerms:
    run = results.run
    scorer, words = run.scorer, entry(f"scorers.{run.scoring}", results.options.lang)
    in_time = words.get("chance_in_time") if results.options.time else None
    classes = len(results.column(run.target).levels)
    if classes > 2:
        words = {key: words.get(f"{key}_of_many", text) for key, text in words.items()}
    return ScorerTerms(
        is_error=scorer.is_error,
        unit_power=scorer.unit_power,
        response=scorer.response,
        metric=scorer.metric,
        formula=scorer.formula(classes),
        in_text=Markup(words["in_text"]),
        article=words.get("article", ""),
        definition=Markup(words["definition"]),
        symbols=Markup(words["symbols"]),
        chance=Markup(in_time or words["chance"]),
    )


def model_terms(results: Results) -> ModelTerms:
    words = entry(f"models.{results.options.model}", results.options.lang)
    in_text = Markup(words["in_text"][results.run.task])
    return ModelTerms(
        in_text=in_text,
        article="an" if _VOWEL_SOUND.match(in_text) else "a",
        library=words.get("library", "scikit-learn"),
        citation=Markup(words.get("citation", "")),
        source=Markup(words.get("source", "")),
        glosses=words.get("gloss", {}),
    )
