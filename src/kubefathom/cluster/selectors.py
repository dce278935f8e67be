"""Label and node selectors: matching, reading and writing them."""

from collections.abc import Iterable, Mapping

from kubefathom.cluster.model import LabelSelector, Node, NodeSelector, NodeSelectorTerm, Requirement
from kubefathom.errors import InputError
from kubefathom.patterns import regex

_KEY = r"[\w./-]+"
_SET_CLAUSE = regex(rf"({_KEY})\s+(in|notin)\s*\(([^()]*)\)")
_VALUE_CLAUSE = regex(rf"({_KEY})\s*(!=|==|=)\s*([\w.-]*)")
_KEY_CLAUSE = regex(rf"(!?)\s*({_KEY})")
_CLAUSE = regex(r"(?:\([^()]*\)|[^,])+")
_INTEGER = regex(r"[+-]?\d{1,19}")


def satisfies(requirement: Requirement, labels: Mapping[str, str]) -> bool:
    value = labels.get(requirement.key)
    match requirement.operator:
        case "In":
            return value in requirement.values
        case "NotIn":
            return value not in requirement.values
        case "Exists":
            return value is not None
        case "DoesNotExist":
            return value is None
        case "Gt" | "Lt" if value is not None and len(requirement.values) == 1:
            bound = requirement.values[0]
            if _INTEGER.fullmatch(value) and _INTEGER.fullmatch(bound):
                return int(value) > int(bound) if requirement.operator == "Gt" else int(value) < int(bound)
    return False


def has_labels(wanted: Mapping[str, str], labels: Mapping[str, str]) -> bool:
    return wanted.items() <= labels.items()


def selects(selector: LabelSelector | None, labels: Mapping[str, str]) -> bool:
    """No selector selects nothing; an empty one selects everything."""
    if selector is None or not has_labels(selector.match_labels, labels):
        return False
    return all(satisfies(requirement, labels) for requirement in selector.match_expressions)


def term_selects_node(term: NodeSelectorTerm, node: Node) -> bool:
    """An empty term selects no node."""
    return (
        bool(term.match_expressions or term.match_fields)
        and all(satisfies(requirement, node.labels) for requirement in term.match_expressions)
        and all(satisfies(requirement, {"metadata.name": node.name}) for requirement in term.match_fields)
    )


def selects_node(selector: NodeSelector | None, node: Node) -> bool:
    """No selector means no restriction."""
    return selector is None or any(term_selects_node(term, node) for term in selector.node_selector_terms)


def requirements_of(selector: LabelSelector) -> tuple[Requirement, ...]:
    equalities = (Requirement(key, "In", (value,)) for key, value in sorted(selector.match_labels.items()))
    return (*equalities, *selector.match_expressions)


def format_requirements(requirements: Iterable[Requirement]) -> str:
    return ",".join(map(_format_requirement, requirements))


def format_selector(selector: LabelSelector | Mapping[str, str]) -> str:
    """As `kubectl -l` takes it."""
    return format_requirements(
        requirements_of(selector if isinstance(selector, LabelSelector) else LabelSelector(dict(selector)))
    )


def _format_requirement(requirement: Requirement) -> str:
    key, values = requirement.key, requirement.values
    match requirement.operator:
        case "Exists":
            return key
        case "DoesNotExist":
            return f"!{key}"
        case "In" | "NotIn" | "Gt" | "Lt" if len(values) == 1:
            return key + {"In": "=", "NotIn": "!=", "Gt": ">", "Lt": "<"}[requirement.operator] + values[0]
    return f"{key} {requirement.operator.lower()} ({','.join(values)})"


def parse_selector(text: str) -> LabelSelector:
    """Read the syntax of `kubectl -l`."""
    labels: dict[str, str] = {}
    expressions = []
    for clause in (clause.strip() for clause in _CLAUSE.findall(text)):
        if match := _SET_CLAUSE.fullmatch(clause):
            values = tuple(value.strip() for value in match[3].split(","))
            expressions.append(Requirement(match[1], "In" if match[2] == "in" else "NotIn", values))
        elif match := _VALUE_CLAUSE.fullmatch(clause):
            if match[2] == "!=" or match[1] in labels:
                expressions.append(Requirement(match[1], "NotIn" if match[2] == "!=" else "In", (match[3],)))
            else:
                labels[match[1]] = match[3]
        elif match := _KEY_CLAUSE.fullmatch(clause):
            expressions.append(Requirement(match[2], "DoesNotExist" if match[1] else "Exists"))
        else:
            raise InputError(f"{clause!r} is not a label selector", "Write it like app=web,tier!=cache.")
    return LabelSelector(labels, tuple(expressions))
