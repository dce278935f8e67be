from kubefathom.cluster.model import Pod
from kubefathom.report.html import render_html
from kubefathom.results.findings import NotChecked
from kubefathom.results.rebalance import Load, Move, Rebalance


def test_the_page_says_what_limits_a_plan_and_what_it_costs():
    move = Move(Pod.ref_to("shop", "db-0"), "a", ("b",), "EvenLoad", downtime="db has one replica")
    notes = {"capped": "stopped at 20 moves", "caveats": ("affinity is hidden",), "problems": ("db-0 stays Pending",)}
    gaps = (NotChecked("budgets", "forbidden"),)
    page = render_html(
        Rebalance((move,), (), (), Load(66, 30, 9), Load(15, 7, 4), not_checked=gaps, estimated=True, **notes)
    )
    for said in ("An estimate", "from 66 to 15", "one replica", "20 moves", "is hidden", "stays Pending", "forbidden"):
        assert said in page
