"""What `explain` returns."""

from kubefathom.results.findings import Result


class Explanation(Result, frozen=True):
    code: str
    subject: str
    """The rule's module, which groups the reference page."""
    title: str
    text: str


class Explanations(Result, frozen=True):
    codes: tuple[Explanation, ...]
