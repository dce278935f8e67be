"""Chooses among the causes that rules propose for one question, and says why.

1. A cause is dropped if the input contradicts it, or if the program survived the error that it rests on.
2. A cause gives way to one that refines or outranks it, as `ranking` judges.
3. The strongest basis wins, and then the evidence nearest to the failure.
4. A tie between different codes costs the winner one step of confidence.
5. Where the winner only quotes the error, or there is none, the general known messages are asked.

Rules are asked tier by tier, and only while they could still change the answer, so a proof spares a log fetch.
"""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kubefathom.diagnosis.cause import Basis, Cause
from kubefathom.diagnosis.known_messages import GENERAL_MESSAGE, KNOWN_LOG_LINE, KNOWN_REPORT, may_be_refined_by_a_log
from kubefathom.diagnosis.masked_values import rests_on_masked_value
from kubefathom.diagnosis.nearness import SURVIVED, nearness_of
from kubefathom.diagnosis.predictions import first_contradiction
from kubefathom.diagnosis.ranking import Proposal, Rank, displaces, displaces_rule, inherit_note, rank_of, refines_code
from kubefathom.diagnosis.registry import Rule
from kubefathom.diagnosis.symptom import Symptom
from kubefathom.results.findings import Alternative
from kubefathom.wording import format_list

if TYPE_CHECKING:
    from kubefathom.diagnosis.context import RuleContext

MOST_RUNNERS_UP = 3
BASIS_IN_WORDS = {
    Basis.OBJECTS: "is proved by the objects",
    Basis.COMPONENT: "rests on a message from Kubernetes",
    Basis.LOG: "rests on a log line",
    Basis.INFERENCE: "fits the evidence, without proof",
    Basis.GUESS: "is a guess: other causes would look the same",
}


class Arbitration:
    """The proposals for one question. A narrower question names the symptom that it is part of, as `symptom`."""

    def __init__(self, context: "RuleContext", question: object) -> None:
        self._context, self._question, self._rulebook = context, question, context.rulebook
        self._symptom = question if isinstance(question, Symptom) else getattr(question, "symptom", None)
        self._tiers = self._rulebook.tiers(question.kind if isinstance(question, Symptom) else type(question))
        self._asked: set[Rule] = set()
        self._proposals: list[Proposal] = []
        self._contradicted: dict[str, str] = {}

    def winner(self) -> Cause | None:
        while due := self._next_rules():
            self._ask(due)
        standing = self._standing()
        leader = next(iter(standing), None)
        if leader.rank is Rank.QUOTE if leader else self._is_complaint():
            standing = self._in_place_of(leader) or standing
        return self._with_runners_up(standing[0], standing[1:]) if standing else None

    def _is_complaint(self) -> bool:
        return isinstance(self._question, Symptom) and not self._question.quiet

    def _in_place_of(self, quote: Proposal | None) -> list[Proposal]:
        """The best general message for the last error, or for the quoted one. In an excerpt, any may be the last."""
        proposals = self._context.contained(GENERAL_MESSAGE.propose, list, self._proposed_by(GENERAL_MESSAGE)) or ()
        near = [each for each in proposals if not each.is_a_guess]
        if quote and quote.cause.code != "unexplained":
            near = [each for each in near if not each.nearness.distance or each.cause.said == quote.cause.said]
        # They are all of one kind, so no rank tells them apart.
        unrefined = (each for each in near if not any(refines_code(other, each) for other in near))
        return sorted(unrefined, key=_strongest_first)[:1]

    def all_standing(self) -> list[Cause]:
        """Every cause that is neither contradicted nor refined, the strongest first."""
        for tier in self._tiers:
            self._ask([rule for rule in tier if not self._would_give_way(rule)])
        return [proposal.cause for proposal in self._standing()]

    def _next_rules(self) -> list[Rule]:
        leader = next(iter(self._standing()), None)
        for tier in self._tiers:
            if due := [rule for rule in tier if rule not in self._asked and self._could_matter(rule, leader)]:
                return due
        return []

    def _could_matter(self, rule: Rule, leader: Proposal | None) -> bool:
        if leader is None:
            return True
        if rule is KNOWN_REPORT:
            return True
        if rule is KNOWN_LOG_LINE and leader.cause.basis < Basis.LOG:
            code = leader.cause.code
            return code in self._rulebook.fallback_codes or may_be_refined_by_a_log(self._context, code)
        if self._would_give_way(rule):
            return False
        return rule.basis <= leader.cause.basis or self._rulebook.refines(rule, leader.rule)

    def _would_give_way(self, rule: Rule) -> bool:
        return any(displaces_rule(self._rulebook, proposal, rule, rule.basis) for proposal in self._proposals)

    def _ask(self, rules: list[Rule]) -> None:
        self._asked.update(rules)
        for rule in rules:
            self._proposals += self._context.contained(rule.propose, list, self._proposed_by(rule)) or ()

    def _proposed_by(self, rule: Rule) -> Iterator[Proposal]:
        answer = rule.propose(self._context, self._question)
        for cause in filter(None, [answer] if answer is None or isinstance(answer, Cause) else answer):
            if contradiction := first_contradiction(self._context.cluster, cause.predicts):
                self._contradicted[cause.code] = contradiction
                continue
            if rests_on_masked_value(self._context, cause):
                continue
            nearness = nearness_of(
                self._context, self._symptom, cause.said, in_log=Basis.LOG in (rule.basis, cause.basis)
            )
            if nearness is SURVIVED:
                self._contradicted[cause.code] = "the program survived that error"
                continue
            weighed = cause.at_most(max(rule.basis, nearness.best_basis))
            yield Proposal(rule, weighed, nearness, rank_of(self._rulebook, rule, cause))

    def _standing(self) -> list[Proposal]:
        """One proposal for each code and subject, the strongest first."""
        if not self._proposals:
            return []
        distinct: dict[object, Proposal] = {}
        for proposal in sorted(self._proposals, key=_strongest_first):
            if not any(displaces(self._rulebook, other, proposal) for other in self._proposals):
                distinct.setdefault((proposal.cause.code, proposal.cause.subject), proposal)
        return list(distinct.values())

    def _with_runners_up(self, winner: Proposal, others: list[Proposal]) -> Cause:
        displaced = [each for each in self._proposals if displaces(self._rulebook, winner, each)]
        cause = inherit_note(winner, displaced)
        rivals = [other for other in others if not other.rule.fallback]
        tied = [other for other in rivals if other.strength == winner.strength and other.cause.code != cause.code]
        if tied:
            cause = cause.at_most(_one_step_weaker(cause.basis))
        runners_up = (rival.cause.at_most(cause.basis) for rival in rivals)
        alternatives = (Alternative(each.code, each.summary, each.basis.confidence) for each in runners_up)
        return replace(
            cause,
            also_possible=tuple(dict.fromkeys((*alternatives, *cause.also_possible)))[:MOST_RUNNERS_UP],
            compared=tuple(dict.fromkeys((*cause.compared, *self._comparisons(winner, displaced, rivals, tied)))),
        )

    def _comparisons(
        self, winner: Proposal, displaced: list[Proposal], rivals: list[Proposal], tied: list[Proposal]
    ) -> Iterator[str]:
        if winner.nearness.remark:
            yield f"It rests on {winner.nearness.remark}."
        if refined := {each.cause.code for each in displaced} - {winner.cause.code, "unexplained"}:
            yield f"It is more specific than {format_list(sorted(refined))}."
        for rival in rivals[:MOST_RUNNERS_UP]:
            if rival in tied:
                yield f"The evidence for {rival.cause.code} is as strong, so neither is certain."
            elif rival.nearness.remark:
                yield f"{rival.cause.code} rests on {rival.nearness.remark}."
            elif rival.cause.basis > winner.cause.basis:
                yield f"{rival.cause.code} {BASIS_IN_WORDS[rival.cause.basis]}."
            elif rival.strength != winner.strength:
                yield f"The evidence for {rival.cause.code} is further from the failure."
        for code, contradiction in sorted(self._contradicted.items()):
            yield f"It is not {code}: {contradiction}."


def _strongest_first(proposal: Proposal) -> tuple[object, ...]:
    """Names settle only what the evidence leaves equal. One rule's own causes keep their order."""
    return proposal.strength, proposal.cause.severity.rank, proposal.rule.name


def _one_step_weaker(basis: Basis) -> Basis:
    return Basis.INFERENCE if basis < Basis.INFERENCE else Basis.GUESS
