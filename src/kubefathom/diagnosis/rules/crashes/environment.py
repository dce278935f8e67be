"""Programs that stop because of a variable in their environment."""

from kubefathom.cluster.model import ConfigMap, Document, Secret, Service
from kubefathom.diagnosis.blame import blame
from kubefathom.diagnosis.cause import Cause, fitted
from kubefathom.diagnosis.clues.revisions import regression_of, what_changed
from kubefathom.diagnosis.clues.settings import restart, settings_of
from kubefathom.diagnosis.clues.testimony import complaints, culprit, is_error, telling_lines
from kubefathom.diagnosis.fixes import items, manual, patch_container, patch_pod_spec
from kubefathom.diagnosis.inquiry import Inquiry
from kubefathom.diagnosis.registry import rule
from kubefathom.diagnosis.symptom import ContainerSymptom, Sign
from kubefathom.platforms.messages import programs
from kubefathom.results.commands import kubectl_on
from kubefathom.results.findings import Confidence, Fix
from kubefathom.wording import near_miss


@rule("variable-not-set", Sign.CRASHING, order=55)
def variable_not_set(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A program stops because an environment variable that it requires is unset or empty.

    The variable was renamed or dropped, a new image needs a new one, or it comes from a reference marked `optional`,
    which Kubernetes skips without a word when the object or key is missing.
    """
    lines = [line for line in complaints(inquiry, symptom)[:8] if not programs.MILD.search(line)]
    said = programs.VARIABLE_UNSET.first(lines)
    if not said:
        return None
    name, container = said["before"] or said["after"], symptom.container
    names = [*(setting.variable for setting in settings_of(inquiry, symptom)), *_secret_variables(inquiry, symptom)]
    variable = container.variable(name)
    source = variable.value_from if variable else None
    ref = source and (source.secret_key_ref or source.config_map_key_ref)
    if name in names or (variable and variable.value_from and not ref):
        return None
    meant = near_miss(name, filter(None, {*names, *(each.name for each in container.env)}), 0.75)
    optional = next(
        (each for one in container.env_from if (each := one.config_map_ref or one.secret_ref) and each.optional), None
    )
    step = manual(
        "Give it a value.",
        kubectl_on(symptom.subject.ref, "set env", f"{name}=VALUE", f"--containers={container.name or '*'}"),
    )
    fix = Fix(f"Set env {name} on the container.", (step,))
    if ref:
        kind = Secret if source and source.secret_key_ref else ConfigMap
        holder = kind.ref_to(symptom.pod.namespace, ref.name)
        state = "is missing, and the reference is optional" if ref.optional else "must be empty"
        why = f"it comes from key {ref.key} of {holder.kind} {ref.name}, which {state}"
        fix = Fix(
            f"Give key {ref.key} of {holder.kind} {ref.name} a value, or correct the reference in env {name}.",
            (manual("Set the key.", kubectl_on(holder, "edit")), restart(symptom)),
        )
    elif variable:
        why = "its value is empty"
    elif meant:
        why = f"the pod sets {meant} instead"
        fix = _renamed(symptom, meant, name)
    else:
        why = "the pod does not set it" + (
            f" (its envFrom {optional.name} is optional, so nothing checks it)" if optional else ""
        )
    regression = regression_of(inquiry.cluster, symptom)
    return blame(
        inquiry,
        symptom,
        fitted(
            f"{culprit(symptom)} exits because the required environment variable {name} is missing: {why}.",
            what_changed(inquiry.cluster, symptom),
        ),
        fix,
        said=said.string,
        confidence=Confidence.CONFIRMED if regression or meant or not container.env_from else Confidence.LIKELY,
    )


@rule("service-link-overrides-variable", Sign.CRASHING, order=45)
def service_link_overrides_variable(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """Kubernetes sets a variable that the program reads as its own setting.

    For each Service in the namespace, the kubelet sets `NAME_PORT=tcp://IP:PORT`. A program that expects a number in
    a variable of that name fails. Set `enableServiceLinks: false`, or set the variable yourself.
    """
    said = programs.SERVICE_LINK_VALUE.first(telling_lines(inquiry, symptom))
    services = inquiry.all(Service, symptom.pod.namespace) if said else ()
    service = next((each for each in services if said and each.spec.cluster_ip == said["ip"]), None)
    if not said or not service or not programs.NOT_A_NUMBER.search(said.string):
        return None
    name = service.name.upper().replace("-", "_") + "_PORT"
    return blame(
        inquiry,
        symptom,
        f"{culprit(symptom)} expects a port number in {name}, but the kubelet sets that variable to {said[0]} as a "
        f"service link, because the namespace has a Service named {service.name}.",
        Fix(
            "Set enableServiceLinks: false.",
            patch_pod_spec(symptom, lambda spec: spec.update(enableServiceLinks=False)),
        ),
        said=said.string,
    )


@rule("variable-not-expanded", Sign.CRASHING, Sign.NOT_READY, Sign.STUCK_INIT, order=45)
def variable_not_expanded(inquiry: Inquiry, symptom: ContainerSymptom) -> Cause | None:
    """A reference to a variable reaches the program as literal text.

    Kubernetes expands only `$(NAME)`, and in `env` only a variable that stands earlier in the list. `$NAME` and
    `${NAME}` need a shell. Nothing is expanded in a value that comes from a ConfigMap.
    """
    settings, container = settings_of(inquiry, symptom), symptom.container
    for said in programs.UNEXPANDED.each(filter(is_error, telling_lines(inquiry, symptom))):
        name = said["round"] or said["plain"]
        setting = next((each for each in settings if said[0] in each.value and (each.variable or not each.key)), None)
        in_shell = setting and not setting.variable and "-c" in (*container.command, *container.args)
        if setting is None or in_shell or "placeholder" in said.string:
            continue
        order = [each.name for each in container.env]
        if setting.config_map:
            why, advice = (
                "nothing is expanded in a ConfigMap's values",
                f"Set {setting.variable} in env, with $({name}).",
            )
        elif name not in order:
            why, advice = f"the container's env has no {name}", f"Define {name} in env, and write $({name}) after it."
        elif not said["round"]:
            why, advice = f"Kubernetes expands only the form $({name})", f"Write $({name}), after {name} is defined."
        elif setting.variable in order[: order.index(name)]:
            why = f"{name} stands later in env, and only earlier variables are expanded"
            advice = f"Move {name} before {setting.variable} in env."
        else:
            continue
        return blame(
            inquiry,
            symptom,
            f"{culprit(symptom)} gets the literal text {said[0]} from {setting}: {why}.",
            Fix(advice, (manual("Change the container.", kubectl_on(symptom.subject.ref, "edit")),)),
            said=said.string,
        )
    return None


def _secret_variables(inquiry: Inquiry, symptom: ContainerSymptom) -> list[str]:
    return [
        source.prefix + key
        for source in symptom.container.env_from
        if source.secret_ref and (secret := inquiry.get(Secret, symptom.pod.namespace, source.secret_ref.name))
        for key in secret.keys
    ]


def _renamed(symptom: ContainerSymptom, old: str, new: str) -> Fix:
    """Neither way repeats the value, which may be a credential."""

    def edit(container: Document) -> None:
        items(container, "env").append({"name": new, "value": f"$({old})"})

    if symptom.container.variable(old):
        step = manual(f"Rename env {old} to {new}.", kubectl_on(symptom.subject.ref, "edit"))
        return Fix(f"Rename the variable to {new}.", (step,))
    return Fix(f"Set {new} from {old}.", patch_container(symptom, edit))
