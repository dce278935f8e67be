"""Runs one pass: detect symptoms, explain them, survey the rest, and merge the causes into findings."""

from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.cluster.coverage import Need
from kubefathom.cluster.model import Pod, Workload
from kubefathom.cluster.scope import Scope
from kubefathom.cluster.silence import Silence
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.findings import findings_from
from kubefathom.diagnosis.focus import Focus
from kubefathom.diagnosis.gaps import ask_for_basics, gaps
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import detectors
from kubefathom.diagnosis.rules.unexplained import unexplained
from kubefathom.diagnosis.silences import is_silenced
from kubefathom.diagnosis.symptom import PodSymptom, Symptom
from kubefathom.results.findings import Diagnosis, Severity


class Pass(Struct, frozen=True):
    diagnosis: Diagnosis
    needs: tuple[Need, ...]
    """What the rules asked for and the cluster did not hold, most wanted first."""
    bugs: tuple[Exception, ...]
    """What rules raised. The diagnosis lists those rules as not checked."""


def diagnose(cluster: Cluster, scope: Scope, silences: Sequence[Silence] = ()) -> Pass:
    """Pure and deterministic. Raises TargetError when the scope names nothing."""
    inquiry = Inquiry(cluster, Focus(cluster, scope))
    ask_for_basics(inquiry)
    return conclude(inquiry, causes_in_focus(inquiry), silences)


def causes_in_focus(inquiry: Inquiry) -> list[Cause]:
    surveyed = [
        cause
        for look in inquiry.lineup.surveys()
        for cause in inquiry.contained(look, lambda each: list(each(inquiry))) or ()
        if any(map(inquiry.focus.covers, (cause.subject, *cause.affected)))
    ]
    accounted_for = {ref for cause in surveyed if cause.severity is Severity.ERROR for ref in cause.affected}
    causes = []
    for subject, symptoms in grouped(_symptoms_in_focus(inquiry), lambda symptom: symptom.subject).items():
        explained = [_attributed(cause, symptom) for symptom in symptoms if (cause := inquiry.explain(symptom))]
        loud = next((symptom for symptom in symptoms if not symptom.quiet), None)
        if loud and not explained and subject.ref not in accounted_for and (cause := unexplained(inquiry, loud)):
            explained.append(_attributed(cause, loud))
        causes += explained
    return causes + surveyed


def conclude(inquiry: Inquiry, causes: Sequence[Cause], silences: Sequence[Silence] = ()) -> Pass:
    findings = findings_from(inquiry.cluster, causes)
    shown = tuple(finding for finding in findings if not is_silenced(inquiry.cluster, finding, silences))
    diagnosis = Diagnosis(shown, gaps(inquiry, shown), len(inquiry.focus.workloads), len(findings) - len(shown))
    return Pass(diagnosis, tuple(inquiry.needs), tuple(inquiry.bugs))


def _symptoms_in_focus(inquiry: Inquiry) -> Iterator[Symptom]:
    focus = inquiry.focus
    for workload in focus.workloads:
        for symptom in inquiry.symptoms_of(workload):
            if not isinstance(symptom, PodSymptom) or any(map(focus.wants_pod, symptom.pods)):
                yield symptom
    for kind in detectors():
        if not issubclass(kind, Workload | Pod):
            for subject in inquiry.cluster.all(kind, focus.namespace):
                for symptom in inquiry.symptoms_of(subject):
                    if any(map(focus.names if symptom.latent else focus.covers, (subject.ref, *symptom.affected))):
                        yield symptom


def _attributed(cause: Cause, symptom: Symptom) -> Cause:
    affected = (*(symptom.affected or (symptom.subject.ref,)), *cause.affected)
    return replace(cause, affected=affected, symptom=cause.symptom or symptom.text)
