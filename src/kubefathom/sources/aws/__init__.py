"""Read-only questions for AWS, asked only under --aws."""

from kubefathom.sources.aws.reader import read_aws

__all__ = ["read_aws"]
