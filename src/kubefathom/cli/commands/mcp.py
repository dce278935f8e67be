"""`kubefathom mcp`."""

import importlib.util

import click

from kubefathom.cli.options import access_options, config_option
from kubefathom.errors import FathomError
from kubefathom.workflows.settings import Access


@click.command("mcp", short_help="Serve read-only tools to an assistant, over MCP on stdio.")
@access_options(aws=True)
@config_option
def command(access: Access, config: str | None) -> None:
    """Serve diagnose, fit, check and the rebalance and scale plans as MCP tools. None can change anything.

    The flags fix which cluster or files the tools read.

    \b
    Examples:
      kubefathom mcp --context staging
      kubefathom mcp -f snapshot.json.gz
    """
    if importlib.util.find_spec("mcp") is None:
        raise FathomError("the MCP server needs the mcp package", "Install kubefathom with its `mcp` extra.")
    if "-" in (*access.files, *access.with_files):
        raise click.UsageError("standard input carries the protocol, so it cannot be read with -f -")
    from kubefathom.cli.mcp_server import build_server
    from kubefathom.sources.config import read_config

    build_server(access, read_config(config).silence).run()
