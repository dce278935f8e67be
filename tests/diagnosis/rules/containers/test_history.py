import pytest

from tests.builders import ago, findings_of, node, running, with_pods, workload


def ended(code):
    state = {"terminated": {"exitCode": code, "reason": "Error" if code else "Completed"}}
    return {"phase": "Failed" if code else "Succeeded", "containerStatuses": [{"name": "app", "state": state}]}


def job(name, outcome, hours):
    made = with_pods(workload("Job", name), "n1", status=ended(int(outcome != "Complete")))
    conditions = [{"type": outcome, "status": "True", "lastTransitionTime": ago(hours=hours)}] if outcome else []
    made[0]["status"] = {"conditions": conditions}
    for each in made:
        each["metadata"]["creationTimestamp"] = ago(hours=hours)
    return made


def severities(*objects, **options):
    return [found.severity.value for found in findings_of(node("n1"), *objects, **options)]


@pytest.mark.parametrize(
    ("others", "hours", "severity"),
    [
        ([], 2, "error"),
        ([], 50, "info"),
        (job("migrate-42", "Complete", 1), 2, "info"),
        (job("migrate-40", "Complete", 3), 2, "error"),
        (job("migrate-users", "Complete", 1), 2, "error"),
    ],
)
def test_a_failed_job_is_a_note_once_it_is_old_or_superseded(others, hours, severity):
    assert severities(job("migrate-41", "Failed", hours), others) == [severity]


def test_whoever_names_it_gets_an_error():
    assert severities(job("migrate", "Failed", 50), target="job/migrate") == ["error"]


def test_a_failed_attempt_is_a_note_while_the_next_one_runs():
    retry = with_pods(workload("Job", "load"), "n1", "n1", status=running())[-1]
    assert severities(job("load", None, 2), retry) == ["info"]
    assert severities(job("load", None, 2)) == ["error"]
