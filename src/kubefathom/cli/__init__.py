"""Parses arguments, calls a workflow and prints. Imports stay lazy so that --help is instant."""
