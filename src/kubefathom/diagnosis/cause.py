"""A cause: what a rule concludes. Causes with the same code and subject become one finding."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.model import Ref
from kubefathom.results.findings import Confidence, Evidence, Fix, Severity

LONGEST_CAUSE = 400


class Cause(Struct, frozen=True, kw_only=True):
    subject: Ref
    """The object at fault."""
    summary: str
    """Self-contained, with names and numbers, in at most 400 characters."""
    evidence: Sequence[Evidence] = ()
    fixes: Sequence[Fix] = ()
    """The smallest safe change first."""
    ruled_out: Sequence[str] = ()
    """Tempting fixes that will not help, and why."""
    confidence: Confidence = Confidence.CONFIRMED
    severity: Severity = Severity.ERROR
    affected: Sequence[Ref] = ()
    """Sufferers beyond the symptom's own. A survey, having no symptom, names them all."""
    symptom: str = ""
    """Replaces the symptom's headline. A survey must give one."""
    code: str = ""
    """Filled in by the rule's decorator."""

    def through(self, *links: Evidence, lead: str = "") -> "Cause":
        """The same root cause as seen from further down its chain, with `lead` before the summary if it fits."""
        summary = f"{lead} {self.summary}".strip()
        return replace(
            self,
            summary=summary if len(summary) <= LONGEST_CAUSE else self.summary,
            evidence=(*links, *self.evidence),
            symptom="",
        )


def fitted(essential: str, *optional: str) -> str:
    """The essential text, then each optional sentence for which there is still room."""
    text = essential
    for sentence in filter(None, optional):
        if len(text) + 1 + len(sentence) <= LONGEST_CAUSE:
            text = f"{text} {sentence}"
    return text
