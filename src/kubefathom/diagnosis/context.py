"""What a rule works with: the cluster, a way to ask for more of it, and the causes found so far."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from functools import cached_property, partial
from typing import TypeVar

from msgspec import Struct

from kubefathom.cluster.cluster import Cluster
from kubefathom.cluster.coverage import CloudLookup, Listing, LogKey, Need
from kubefathom.cluster.kinds import qualified_kind
from kubefathom.cluster.model import Event, Object, Pod, Ref, Workload
from kubefathom.diagnosis.arbiter import Arbitration
from kubefathom.diagnosis.catalogue.entry import Entry
from kubefathom.diagnosis.cause import Cause
from kubefathom.diagnosis.focus import Focus
from kubefathom.diagnosis.packs import packs
from kubefathom.diagnosis.past_failures import as_note_if_over
from kubefathom.diagnosis.rulebook import Rulebook, detectors, rulebook
from kubefathom.diagnosis.symptom import SELF_CONTAINED, ContainerSymptom, PodSymptom, Symptom, SymptomKind
from kubefathom.messages.kubelet import LOG_IS_GONE
from kubefathom.patterns import regex
from kubefathom.results.findings import NotChecked

T = TypeVar("T")
A = TypeVar("A")
K = TypeVar("K", bound=Object)
_COLOUR = regex(r"\x1b\[[\d;]*m")
RECENT = timedelta(minutes=30)
"""Components repeat an event for as long as a fault lasts, at the slowest about every 17 minutes."""


class RuleContext:
    """One pass of diagnosis.

    Asking for something that was not read records a need. A live run fetches it and diagnoses again; what
    stays unmet is reported as not checked. So ask only once a suspect makes the answer matter.
    """

    def __init__(self, cluster: Cluster, focus: Focus, own_rules: Sequence[Entry] = ()) -> None:
        self.cluster = cluster
        self.focus = focus
        self.own_rules = own_rules
        self.needs: dict[Need, None] = {}
        self.extras: dict[Listing, None] = {}
        """Listings that would only make a fix more exact. A live run fetches them, and none is missed in a report."""
        self.notes: dict[NotChecked, None] = {}
        self.bugs: list[Exception] = []
        self._symptoms: dict[Object, list[Symptom]] = {}
        self._causes: dict[Symptom, Cause | None] = {}

    @cached_property
    def rulebook(self) -> Rulebook:
        """The rules of the packs that apply. Where a pack's test itself fails, the pack gets its turn."""
        tests = {name: self.contained(pack.applies, pack.applies, self) for name, pack in packs().items()}
        return rulebook(frozenset(name for name, holds in tests.items() if holds is not False))

    def require_listing(self, kind: type[Object], namespace: str | None = None) -> bool:
        """Whether every object of the kind was read, in one namespace or everywhere. If not, asks for them."""
        if self.cluster.lists(kind, namespace):
            return True
        self.needs[Listing.of(kind, namespace)] = None
        return False

    def all(self, kind: type[K], namespace: str | None = None) -> Sequence[K]:
        """Those that were read, asking for the rest."""
        self.require_listing(kind, namespace)
        return self.cluster.all(kind, namespace)

    def get(self, kind: type[K], namespace: str | None, name: str) -> K | None:
        """The object, or None if it is absent or unknown; `lacks` tells which. Asks for it if unknown."""
        found = self.cluster.get(kind, namespace, name)
        if found is None:
            self.require_listing(kind, namespace)
        return found

    def lacks(self, kind: type[Object], namespace: str | None, name: str) -> bool:
        """Whether the object provably does not exist. Asks for it if unknown."""
        return self.get(kind, namespace, name) is None and self.cluster.lists(kind, namespace)

    def find(self, ref: Ref) -> Object | None:
        """As `get`, for an object of any kind."""
        found = self.cluster.find(ref)
        if found is None and not self.cluster.coverage.covers(listing := listing_for(self.cluster, ref)):
            self.needs[listing] = None
        return found

    def is_absent(self, ref: Ref) -> bool:
        """As `lacks`, for an object of any kind."""
        return self.find(ref) is None and self.cluster.coverage.covers(listing_for(self.cluster, ref))

    def log(self, pod: Pod, container: str, *, previous: bool = False) -> str | None:
        """The tail of one log, or None after asking for it."""
        text = self.cluster.log(pod, container, previous=previous)
        if text is None:
            self.needs[LogKey(pod.namespace, pod.name, container, previous)] = None
        return text

    def logs(self, symptom: ContainerSymptom) -> str | None:
        """The log of the failing run: for a crash the run that ended, with its termination message.

        Where no suffering pod has that log, the other run's stands in.
        """
        name, has_crashed = symptom.container.name, symptom.kind is SymptomKind.CRASHING
        ended = symptom.status.last_exit if has_crashed else None
        previous = has_crashed and not symptom.status.state.terminated
        read = [self.cluster.log(pod, name, previous=run) for run in (previous, not previous) for pod in symptom.pods]
        is_unread = all(text is None for text in read)
        if is_unread:
            self.log(symptom.pod, name)
        if symptom.status.restart_count and (is_unread or (previous and symptom.status.state.running)):
            self.log(symptom.pod, name, previous=True)
        log = next((text for text in read if text and not LOG_IS_GONE.search(text)), None)
        output = "\n".join(filter(None, (log, ended.message if ended else "")))
        return None if is_unread and not output else _COLOUR.sub("", output)

    def look_up(self, kind: str, key: str = "") -> bool:
        """Whether the cloud provider has answered this question, with `Other` objects. If not, asks it."""
        if CloudLookup(kind, key) in self.cluster.coverage.complete:
            return True
        self.needs[CloudLookup(kind, key)] = None
        return False

    def recent_events(self, about: Object, *reasons: str) -> list[Event]:
        """Its events that are not known to be old, newest first."""
        return [event for event in self.cluster.events(about, *reasons) if is_recent(self.cluster, event)]

    def not_checked(self, what: str, why: str, command: str | None = None) -> None:
        """Say that something could not be judged, where no listing or log would help."""
        self.notes[NotChecked(what, why, command)] = None

    def symptoms_of(self, subject: Object) -> list[Symptom]:
        """The symptoms of a top-level workload, a bare pod or any other object, in scope or not."""
        if (symptoms := self._symptoms.get(subject)) is None:
            symptoms = []
            for detector in detectors().get(type(subject), ()):
                symptoms += self.contained(detector.detect, list, detector.detect(self.cluster, subject)) or ()
            self._symptoms[subject] = symptoms
        return symptoms

    @cached_property
    def symptoms_in_focus(self) -> list[Symptom]:
        focus, found = self.focus, []
        for workload in focus.workloads:
            for symptom in self.symptoms_of(workload):
                if not isinstance(symptom, PodSymptom) or any(map(focus.wants_pod, symptom.pods)):
                    found.append(symptom)
        for kind in (kind for kind in detectors() if not issubclass(kind, Workload | Pod)):
            cluster_scoped = (target for target in focus.targets if type(target) is kind and not target.namespace)
            for subject in dict.fromkeys((*self.cluster.all(kind, focus.namespace), *cluster_scoped)):
                for symptom in self.symptoms_of(subject):
                    if any(map(focus.names if symptom.latent else focus.covers, (subject.ref, *symptom.affected))):
                        found.append(symptom)
        return found

    def explain(self, question: object) -> Cause | None:
        """The arbiter's choice among the rules for a symptom, or for the class of a narrower question."""
        if not isinstance(question, Symptom):
            return Arbitration(self, question).winner()
        if question not in self._causes:
            self._causes[question] = None  # ends a cycle, such as a claim and a pod that wait for each other
            cause = Arbitration(self, question).winner()
            cause = cause and self.with_lead(question, cause)
            self._causes[question] = cause and as_note_if_over(self.cluster, self.focus, question, cause)
        return self._causes[question]

    def with_lead(self, symptom: Symptom, cause: Cause) -> Cause:
        """The cause, naming what changed just before the failure."""
        if not isinstance(symptom, ContainerSymptom):
            return cause
        from kubefathom.diagnosis.leads import with_leads

        return self.contained(with_leads, partial(with_leads, self, symptom), cause) or cause

    def explain_all(self, question: object) -> list[Cause]:
        """Every cause that stands, for a question with several true answers, such as why a pod would be refused."""
        return Arbitration(self, question).all_standing()

    def contained(self, rule: Callable[..., object], call: Callable[[A], T], argument: A) -> T | None:
        """`call(argument)`. One rule's bug must not cost the user every other finding: it goes under not checked."""
        try:
            return call(argument)
        except MemoryError:
            raise
        except Exception as error:
            self.bugs.append(error)
            why = f"a bug in kubefathom stopped it ({type(error).__name__}); KUBEFATHOM_DEBUG=1 shows where"
            self.not_checked(f"the rule {rule.__name__}", why)
            return None

    def cause_of(self, subject: Object) -> Cause | None:
        """Why another object is unwell, to follow a chain. None if it is well or no rule can tell."""
        symptoms = (each for each in self.symptoms_of(subject) if each.kind not in SELF_CONTAINED)
        return next(filter(None, map(self.explain, symptoms)), None)


class PodQuestion(Struct, frozen=True):
    """A narrower question about the pods of one symptom."""

    context: RuleContext
    symptom: PodSymptom

    @property
    def cluster(self) -> Cluster:
        return self.context.cluster

    @property
    def pod(self) -> Pod:
        return self.symptom.pod


def listing_for(cluster: Cluster, ref: Ref) -> Listing:
    return Listing.of(cluster.resources.named(qualified_kind(ref.api_version, ref.kind)), ref.namespace)


def is_recent(cluster: Cluster, event: Event) -> bool:
    age = cluster.age(event.last_seen)
    return age is None or age <= RECENT
