"""A cause that lies in a workload's own spec or image, with what its last rollout changed."""

from collections.abc import Sequence

from kubefathom.cluster.model import Ref
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.clues.revisions import regression_of
from kubefathom.diagnosis.clues.testimony import quoted
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.symptom import PodSymptom
from kubefathom.results.findings import Confidence, Evidence, Fix


def blame(
    inquiry: Inquiry,
    symptom: PodSymptom,
    summary: str,
    *fixes: Fix | None,
    said: str | Sequence[str] = (),
    subject: Ref | None = None,
    evidence: Sequence[Evidence] = (),
    ruled_out: Sequence[str] = (),
    confidence: Confidence = Confidence.CONFIRMED,
) -> Cause:
    """`said` are raw messages or log lines of the pod. A rollback comes last among the fixes, if one may help."""
    regression = regression_of(inquiry.cluster, symptom)
    rollback = regression.rollback if regression else None
    lines = [said] if isinstance(said, str) else said
    return Cause(
        subject=subject or symptom.subject.ref,
        summary=summary,
        evidence=[
            *(Evidence(symptom.pod.ref, quoted(line, 500)) for line in lines if line),
            *evidence,
            *([regression.evidence] if regression else []),
        ],
        fixes=list(filter(None, fixes if rollback in fixes else (*fixes, rollback))),
        ruled_out=[reason for reason in ruled_out if reason],
        confidence=confidence,
    )
