"""Decides which absences a dump can prove. docs/inputs.md states the same rules for users."""

import os
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec import Struct, field

from kubefathom.cluster.coverage import Listing
from kubefathom.cluster.model import ConfigMap, Namespace, Object, Other, Pod, Secret, ServiceAccount
from kubefathom.patterns import regex
from kubefathom.sources.files.buffers import Buffer
from kubefathom.sources.files.layouts import hints_in, kind_named

_KIND = regex(rb'\bkind"?: *"?([A-Z]\w{0,62})')
_SYSTEM = "kube-system"
_WITHOUT_WORKLOADS = frozenset({"kube-public", "kube-node-lease"})
_BUILT_IN = _WITHOUT_WORKLOADS | {"default"}
_IN_EVERY_NAMESPACE = (ConfigMap, ServiceAccount)

Seen = dict[type[Object], set[str]]


class Batch(Struct):
    """What is among the server-written objects that one command printed: a List, or the loose documents of one file."""

    is_list: bool = False
    kind: type[Object] | None = None
    """Of a typed list, such as a PodList."""
    namespace: str | None = None
    """What the file's place says that a typed list was asked for."""
    size: int = 0
    seen: Seen = field(default_factory=lambda: defaultdict(set))
    """The namespaces of each kind."""
    namespace_objects: set[str] = set()
    unmodelled: set[tuple[str, str]] = set()
    """Qualified kinds, each with a namespace."""

    def note(self, found: Object) -> None:
        self.size += 1
        kind = type(found)
        # Helm's records are usually asked for by their label, which says nothing of other Secrets.
        if kind is not Secret or found.labels.get("owner") != "helm":
            self.seen[kind].add(found.metadata.namespace)
        if kind is Namespace:
            self.namespace_objects.add(found.name)
        elif isinstance(found, Other):
            self.unmodelled.add((found.qualified_kind, found.namespace))


class Gap(Struct, frozen=True):
    """Objects that the input holds and that could not be read. None where any kind or namespace may be meant."""

    kind: str | None
    namespace: str | None = None

    def spoils(self, listing: Listing) -> bool:
        is_elsewhere = self.namespace and listing.namespace and self.namespace != listing.namespace
        return self.kind in (None, listing.kind.partition(".")[0]) and not is_elsewhere


def gaps_in(name: str, data: Buffer | None = None) -> set[Gap]:
    """What a file that cannot be used may have held, by its place and by what can still be read of it."""
    parts = name.replace(os.sep, "/").split("/")
    hints = hints_in(parts)
    if kind := hints.kind or kind_named(parts[-1].partition(".")[0]):
        return {Gap(kind.__name__, hints.namespace)}
    if data is None:
        return set() if ".log" in parts[-1] else {Gap(None, hints.namespace)}
    return {Gap(found.decode().removesuffix("List"), hints.namespace) for found in set(_KIND.findall(data))}


def listings(batches: Sequence[Batch], gaps: Collection[Gap] = ()) -> frozenset[Listing]:
    return frozenset(listing for listing in _shown(batches) if not any(gap.spoils(listing) for gap in gaps))


def _merged(parts: Iterable[Seen]) -> Seen:
    seen: Seen = defaultdict(set)
    for part in parts:
        for kind, namespaces in part.items():
            seen[kind] |= namespaces
    seen.pop(Other, None)
    return seen


def _shown(batches: Sequence[Batch]) -> frozenset[Listing]:
    seen = _merged(batch.seen for batch in batches)
    existing = {name for batch in batches for name in batch.namespace_objects}
    occupied = _spanned(seen)
    for batch in batches:
        if batch.kind and not batch.size:
            seen[batch.kind] |= _asked_for(batch, occupied)

    everywhere = {kind for kind in seen if not kind.NAMESPACED} | _dumped_for_each_namespace(batches, seen, existing)
    unmodelled: set[Listing] = set()
    for batch in batches:
        if is_wide := _is_cluster_wide(batch, _spanned(batch.seen), existing):
            everywhere.update(kind for kind in batch.seen if kind is not Other and _shares_the_reach(kind, batch.seen))
        unmodelled.update(Listing(kind, None if is_wide else place or None) for kind, place in batch.unmodelled)
    if _SYSTEM not in existing:
        everywhere.discard(Namespace)  # every cluster has it, so these were picked
    return frozenset(
        {Listing.of(kind) for kind in everywhere}
        | unmodelled
        | {Listing.of(kind, namespace) for kind in seen if kind.NAMESPACED for namespace in seen[kind]}
    )


def _spanned(seen: Seen) -> set[str]:
    return {namespace for namespaces in seen.values() for namespace in namespaces if namespace}


def _asked_for(empty: Batch, occupied: set[str]) -> set[str]:
    """An empty list does not name its namespace. Without a file's place, it speaks for those that were dumped."""
    return {empty.namespace} if empty.namespace else occupied


def _is_cluster_wide(batch: Batch, spanned: set[str], existing: set[str]) -> bool:
    if len(spanned) > 1:
        # One kubectl command reads either one namespace or all of them.
        return batch.is_list or _SYSTEM in spanned or (bool(existing) and existing - _BUILT_IN <= spanned)
    return bool(existing) and existing <= spanned


def _shares_the_reach(kind: type[Object], seen: Seen) -> bool:
    """Whether a kind in a cluster-wide batch was not merely added to it by hand."""
    if kind is Secret:
        return _SYSTEM in seen[kind] and len(seen[kind]) > 1
    return kind not in _IN_EVERY_NAMESPACE or seen[kind] >= seen.get(Pod, set())


def _dumped_for_each_namespace(batches: Sequence[Batch], seen: Seen, existing: set[str]) -> set[type[Object]]:
    """The kinds that a tool listed in every namespace, one at a time."""
    if _SYSTEM in existing:
        return {kind for kind, namespaces in seen.items() if namespaces >= existing}
    # `cluster-info dump` holds no Namespace objects, and goes to the two built-in empty ones only under -A.
    visited = {batch.namespace for batch in batches if batch.kind is Pod and batch.namespace}
    if visited:
        whole = _SYSTEM in visited and visited & _WITHOUT_WORKLOADS
        return {kind for kind, namespaces in seen.items() if whole and namespaces >= visited}
    lists = Counter(batch.kind for batch in batches if batch.kind)
    podless = sum(batch.kind is Pod and not batch.size for batch in batches)
    if podless >= len(_WITHOUT_WORKLOADS) and lists[Pod] > len(_BUILT_IN):
        return {kind for kind, count in lists.items() if count == lists[Pod]}
    return set()
