"""Rights that a container lacks: towards the API server, its files and its ports."""

from kubefathom.diagnosis.rules.permissions.rbac import rbac_denied

__all__ = ["rbac_denied"]
