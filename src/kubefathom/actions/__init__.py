"""Single steps. The only code that changes a cluster, an AWS account or a user's file."""
