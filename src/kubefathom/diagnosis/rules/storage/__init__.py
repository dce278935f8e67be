"""Claims that never bind, and volumes that never attach or mount."""

from kubefathom.diagnosis.rules.storage.foresight import foreseen

__all__ = ["foreseen"]
