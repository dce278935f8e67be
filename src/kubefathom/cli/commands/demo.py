"""`kubefathom demo`."""

from pathlib import Path

import click

from kubefathom.cli.options import scope_of, target_argument
from kubefathom.cli.output import Output, output_options
from kubefathom.cli.terminal import terminal
from kubefathom.workflows.settings import Access

DEMO_CLUSTER = Path(__file__).parents[2] / "demo"


@click.command("demo", short_help="Diagnose a bundled cluster; it needs no set-up.")
@target_argument
@output_options("html")
def command(target: tuple[str, ...], output: Output) -> None:
    """Diagnose a bundled cluster that has five problems. It opens no connection, and exits 0.

    \b
    Examples:
      kubefathom demo
      kubefathom demo deploy/uploads
      kubefathom demo -o html > demo.html
    """
    from kubefathom.report.text.diagnosis import render_diagnosis
    from kubefathom.workflows.access import Source
    from kubefathom.workflows.diagnose import run_diagnosis

    source = Source(Access(files=(str(DEMO_CLUSTER),)), terminal())
    output.show(run_diagnosis(source, scope_of(None, target)), render_diagnosis)
    terminal().notice(f"That was a bundled cluster. Other commands read it with: -f {DEMO_CLUSTER}")
