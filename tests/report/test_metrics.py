from kubefathom.report.metrics import DiagnosisCollector, Round
from kubefathom.results.findings import Diagnosis


def exported(latest):
    collector = DiagnosisCollector()
    collector.latest = latest
    return {family.name: [sample.value for sample in family.samples] for family in collector.collect()}


def test_a_healthy_cluster_exports_zeroes():
    assert exported(Round(Diagnosis(), 1.0, 5.0))["kubefathom_findings"] == [0, 0, 0]


def test_a_failed_diagnosis_exports_no_count_of_findings():
    assert exported(Round(None, 1.0, 5.0)) == {
        "kubefathom_diagnosis_success": [0],
        "kubefathom_last_success_timestamp_seconds": [5],
    }
