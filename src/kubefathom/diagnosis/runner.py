"""Runs one pass: detect symptoms, explain them, survey the rest, and merge the causes into findings."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster, grouped
from kubefathom.cluster.coverage import Need
from kubefathom.cluster.scope import Scope
from kubefathom.cluster.silence import Silence
from kubefathom.diagnosis.catalogue.entry import Entry
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.context import RuleContext
from kubefathom.diagnosis.declared_reads import listings_of
from kubefathom.diagnosis.findings import findings_from
from kubefathom.diagnosis.focus import Focus
from kubefathom.diagnosis.gate import with_known_code
from kubefathom.diagnosis.incidents import fold_incidents
from kubefathom.diagnosis.masked_output import mask_finding, mask_gap, mask_unsure
from kubefathom.diagnosis.masked_values import rests_on_masked_value
from kubefathom.diagnosis.not_checked import ask_for_basics, gaps
from kubefathom.diagnosis.owner_needs import ask_for_deploy_tools, ask_for_owners
from kubefathom.diagnosis.predictions import first_contradiction
from kubefathom.diagnosis.silences import is_code_silenced, is_silenced
from kubefathom.diagnosis.symptom import Symptom
from kubefathom.diagnosis.unexplained import unexplained
from kubefathom.diagnosis.unsure import unsure_in_focus
from kubefathom.diagnosis.warning_events import lone_warnings
from kubefathom.results.findings import Diagnosis, Fix, Severity, Unsure


class Pass(Struct, frozen=True):
    diagnosis: Diagnosis
    needs: tuple[Need, ...]
    """What the rules asked for and the cluster did not hold, most wanted first."""
    bugs: tuple[Exception, ...]
    """What rules raised. The diagnosis lists those rules as not checked."""
    true_fixes: Mapping[str, Sequence[Fix]]
    """Each finding's fixes before masking, by its id. They are for applying, never for printing."""


def diagnose(cluster: Cluster, scope: Scope, silences: Sequence[Silence] = (), own_rules: Sequence[Entry] = ()) -> Pass:
    """Pure and deterministic. Raises TargetError when the scope names nothing."""
    context = RuleContext(cluster, Focus(cluster, scope), own_rules)
    ask_for_basics(context)
    causes = causes_in_focus(context)
    warnings = list(lone_warnings(context, causes))
    causes += [_attributed(cause, warning) for warning in warnings if (cause := context.explain(warning))]
    causes = _with_side_commands_last(causes)
    if own_rules:
        from kubefathom.diagnosis.catalogue.own_rules import own_rules_without_symptom

        causes += context.contained(own_rules_without_symptom, list, own_rules_without_symptom(context)) or ()
    unsure = unsure_in_focus(context, causes, [*context.symptoms_in_focus, *warnings])
    causes = fold_incidents(
        context, causes, lambda cause: is_code_silenced(cluster, silences, cause.code, cause.subject)
    )
    return conclude(context, causes, silences, unsure)


def causes_in_focus(context: RuleContext) -> list[Cause]:
    surveyed = list(_surveyed(context))
    accounted_for = {ref for cause in surveyed if cause.severity is Severity.ERROR for ref in cause.affected}
    causes = []
    for subject, symptoms in grouped(context.symptoms_in_focus, lambda symptom: symptom.subject).items():
        explained = [_attributed(cause, symptom) for symptom in symptoms if (cause := context.explain(symptom))]
        loud = next((symptom for symptom in symptoms if not symptom.quiet and not context.explain(symptom)), None)
        # A note or a warning about one symptom does not account for another.
        has_error = subject.ref in accounted_for or any(cause.severity is Severity.ERROR for cause in explained)
        if loud and not has_error and (cause := unexplained(context, loud)):
            explained.append(_attributed(context.with_lead(loud, cause), loud))
        causes += explained
    return causes + surveyed


def conclude(
    context: RuleContext, causes: Sequence[Cause], silences: Sequence[Silence] = (), unsure: Sequence[Unsure] = ()
) -> Pass:
    """The only way from causes to findings, so that each passes the gate."""
    cluster = context.cluster
    ask_for_owners(context, causes)
    findings = findings_from(cluster, [with_known_code(context, cause) for cause in causes])
    ask_for_deploy_tools(context, findings)
    shown = tuple(mask_finding(cluster, each) for each in findings if not is_silenced(cluster, each, silences))
    named = tuple(
        mask_unsure(cluster, each) for each in unsure if not is_code_silenced(cluster, silences, "unsure", each.object)
    )
    not_checked = tuple(map(mask_gap, gaps(context, shown)))
    silenced = len(findings) - len(shown) + len(unsure) - len(named)
    diagnosis = Diagnosis(shown, not_checked, len(context.focus.workloads), silenced, named)
    surveyed = listings_of((survey.reads for survey in context.rulebook.surveys), context.focus.namespace)
    unread = [listing for listing in surveyed if not context.cluster.coverage.covers(listing)]
    needs = (*context.needs, *unread, *context.extras)
    return Pass(diagnosis, needs, tuple(context.bugs), {each.id: each.fixes for each in findings})


def _with_side_commands_last(causes: list[Cause]) -> list[Cause]:
    """Beside a failing object, a kubectl command that failed was an attempt to look at it, and is not the question."""
    is_aside = [[(ref.kind, ref.name) for ref in each.affected[:1]] == [("Command", "kubectl")] for each in causes]
    if not any(each.severity is Severity.ERROR and not aside for each, aside in zip(causes, is_aside, strict=True)):
        return causes
    return [
        replace(each, severity=Severity.WARNING) if aside and each.severity is Severity.ERROR else each
        for each, aside in zip(causes, is_aside, strict=True)
    ]


def _surveyed(context: RuleContext) -> Iterator[Cause]:
    for survey in context.rulebook.surveys:
        for cause in context.contained(survey.look, list, survey.look(context)) or ():
            is_in_focus = any(map(context.focus.covers, (cause.subject, *cause.affected)))
            holds = is_in_focus and not first_contradiction(context.cluster, cause.predicts)
            if holds and not rests_on_masked_value(context, cause):
                yield cause


def _attributed(cause: Cause, symptom: Symptom) -> Cause:
    affected = (*(symptom.affected or (symptom.subject.ref,)), *cause.affected)
    return replace(cause, affected=affected, symptom=cause.symptom or symptom.text)
