"""The text of `explain`."""

from kubefathom.cluster.cluster import grouped
from kubefathom.report.text.page import Page, Style
from kubefathom.results.explanations import Explanations


def render_explanations(explanations: Explanations, style: Style) -> str:
    page = Page(style)
    if len(explanations.codes) == 1:
        (only,) = explanations.codes
        page.heading(only.code)
        for paragraph in only.text.split("\n\n"):
            page.blank()
            if paragraph.startswith(("  ", "- ", "1. ")):
                page.verbatim(paragraph, indent=2)
            else:
                page.text(paragraph, indent=2)
        return str(page)
    for subject, entries in grouped(explanations.codes, lambda entry: entry.subject).items():
        page.blank()
        page.heading(subject.replace("_", " "))
        page.table([(entry.code, entry.title) for entry in entries])
    return str(page)
