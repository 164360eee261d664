"""Runs the prose templates of one language on one run's results."""

from typing import Any

from permimp.analysis.conclusions import find, methods_of, state
from permimp.inference import thresholds
from permimp.inference.thresholds import ALPHA
from permimp.options import OPTIONS
from permimp.report.content.design import describe
from permimp.report.content.filters import Filters
from permimp.report.content.sayings import Sayings
from permimp.report.content.terms import model_terms, scorer_terms
from permimp.report.content.wording import Wording
from permimp.report.document.markup import Element, parse_markup
from permimp.report.templating import Templates
from permimp.results import Results


class Prose:
    def __init__(self, results: Results) -> None:
        self.results = results
        self.design = describe(results)
        self.found = find(results)
        self.words = Wording(results, self.found)

    def render(self, name: str, **context: Any) -> Element:
        results, options = self.results, self.results.options
        templates = Templates(options.templates, Filters(self.words).all(), prose=True)
        path = f"{options.lang}/{name}.j2"
        methods = [method.name for method in methods_of(results)]
        sayings = Sayings(templates, options.lang, state(results, self.found), methods)
        # Only plain values: a Path or an array would hand a template methods that write files.
        markup = templates.render(
            path,
            options={
                key: getattr(options, key) for key, it in OPTIONS.items() if it.scope != "machine"
            },
            run=results.run,
            metrics=results.metrics,
            importance={row.feature: row for row in results.importance},
            models=results.models,
            checks=results.checks,
            further=results.further,
            design=self.design,
            scorer=scorer_terms(results),
            model=model_terms(results),
            say=sayings.say,
            stated=sayings.stated,
            slot=sayings.slot,
            found=self.found,
            noun=self.words.noun,
            unit=self.words.unit,
            units=self.words.with_unit("", self.words.unit),
            alpha=ALPHA,
            cluster_rho=1 - thresholds.CLUSTER_DISTANCE,
            **context,
        )
        return parse_markup(markup, f"{templates.path(path)}:1")
