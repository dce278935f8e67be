"""cluster-autoscaler: why it does not run, add a node or remove one."""

from kubefathom.diagnosis.rules.autoscaler.scale_up import scale_up_note, why_no_node_came

__all__ = ["scale_up_note", "why_no_node_came"]
