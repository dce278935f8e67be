"""Finds the log shippers in scope, and puts each before the rules."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.model import Container, DaemonSet, Pod, Workload
from kubefathom.cluster.owners import template_of
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.clues.testimony import complaints, quoted
from kubefathom.diagnosis.fixes import manual
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.occasions import a_log_shipper
from kubefathom.diagnosis.registry import rule, survey
from kubefathom.diagnosis.rules.log_shippers.hearing import Hearing
from kubefathom.diagnosis.rules.log_shippers.reading import log_files_unreadable, log_format_mismatch
from kubefathom.diagnosis.rules.log_shippers.refusals import log_group_missing, refused_by_aws, refused_by_rbac
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.log_router.shippers import config_sources, program_of, shipper_in
from kubefathom.platforms.messages import shippers as messages
from kubefathom.results.findings import Evidence, Fix
from kubefathom.wording import listed

_OTHER_SHIPPERS = ("filebeat", "promtail", "timberio/vector")


@survey(when=[a_log_shipper])
def failing_while_ready(inquiry: Inquiry) -> Iterator[Cause]:
    for workload in inquiry.focus.workloads:
        container = _shipper(inquiry, workload)
        if container is None:
            continue
        hearing = Hearing(inquiry, workload, container)
        causes = (
            log_files_unreadable(hearing) or log_format_mismatch(hearing),
            refused_by_aws(hearing) or log_group_missing(hearing),
            refused_by_rbac(hearing),
        )
        headline = (
            "Ready, but logs do not arrive as they should" if hearing.pods else "would not ship logs as it should"
        )
        for cause in filter(None, causes):
            yield replace(cause, affected=[workload.ref, *cause.affected], symptom=headline)


def _shipper(inquiry: Inquiry, workload: Workload | Pod) -> Container | None:
    """Any DaemonSet's. Sidecars may be thousands, so theirs only when named or when logs are at hand."""
    spec = template_of(workload).spec
    is_heard = workload.namespace in inquiry.cluster.derived(_namespaces_with_logs)
    if not (isinstance(workload, DaemonSet) or is_heard or inquiry.focus.names(workload.ref)):
        return None
    if found := shipper_in(spec):
        return found
    others = (each for each in spec.containers if any(name in each.image for name in _OTHER_SHIPPERS))
    # A private image may hide the program, and a pasted table shows no container at all.
    by_name = program_of(Container(workload.name)) and not spec.containers[1:]
    return next(others, next(iter(spec.containers), Container()) if by_name else None)


def _namespaces_with_logs(cluster: Cluster) -> set[str]:
    return {key.namespace for key in cluster.logs}


@rule("log-shipper-config-invalid", Sign.CRASHING, order=52)
def log_shipper_config_invalid(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """Fluentd or Fluent Bit refuses its configuration and exits.

    The usual reasons are a required setting that is missing or comes from an unset variable, a plugin that the
    image lacks, and a syntax error. `fluentd --dry-run` and `fluent-bit --dry-run` check a file without running it.
    """
    said = messages.CONFIG_REFUSED.first(complaints(inquiry, symptom))
    if said is None or "forbidden" in said.string.lower():
        return None
    hearing = Hearing(inquiry, symptom.subject, symptom.container)
    reason = quoted(said[said.lastgroup or 0].replace('\\"', '"').strip().partition(". Run 'gem")[0], 200)
    names = [source.name for volume in hearing.spec.volumes for source in config_sources(volume)]
    home = f" in ConfigMap {listed(names, 2, 'or')}" if names else ""
    lacks_plugin = "plugin" in reason and ("Unknown" in reason or "exist" in reason)
    remedy = "Use an image that has the plugin, or correct its name" if lacks_plugin else "Correct the configuration"
    return Cause(
        subject=symptom.subject.ref,
        summary=f"{hearing.who} exits because it refuses its configuration{home}: {reason.rstrip('.')}.",
        evidence=[Evidence(symptom.pod.ref, quoted(said.string))],
        fixes=[Fix(f"{remedy}{home}.", (manual(f"It says: {reason}"), *hearing.restart()))],
    )
