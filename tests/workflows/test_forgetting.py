import gc
import weakref

from kubefathom.cli.commands.demo import DEMO_CLUSTER
from kubefathom.cluster.scope import Scope
from kubefathom.workflows.access import Source
from kubefathom.workflows.diagnose import run_diagnosis
from kubefathom.workflows.settings import Access, Observer


def test_a_round_frees_the_cluster_of_the_round_before():
    source = Source(Access(files=(str(DEMO_CLUSTER),)), Observer())
    gc.disable()
    try:
        run_diagnosis(source, Scope())
        cluster = weakref.ref(source.read())
        source.forget()
        assert cluster() is None
    finally:
        gc.enable()
