"""Runs the command in this process."""

from click.testing import CliRunner

from kubefathom.cli.main import root


def run_cli(*arguments, input=None, env=None):
    """The result has `exit_code`, `stdout` and `stderr`. A crash fails the test with its traceback."""
    env = {"KUBEFATHOM_DEBUG": "1", **(env or {})}
    return CliRunner().invoke(
        root, list(map(str, arguments)), input=input, env=env, catch_exceptions=False, prog_name="kubefathom"
    )
