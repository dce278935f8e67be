"""NodePorts."""

from collections.abc import Iterator

from kubefathom.cluster.model import Pod
from kubefathom.placement.blockers import Blocker, Plugin, PortBlocker, not_shown
from kubefathom.placement.footprints import ANY_ADDRESS, HostPort, host_ports
from kubefathom.placement.plugins.base import Filter, Situation, name_pods, on_every_node


class PortFilter(Filter):
    plugin = Plugin.NODE_PORTS

    def __init__(self, situation: Situation, wanted: list[HostPort]) -> None:
        self._situation, self._wanted = situation, list(dict.fromkeys(wanted))
        self.fails = situation.table.everywhere(False)
        for held in situation.occupancy.features(host_ports):
            if isinstance(held, HostPort) and any(_clash(port, held) for port in wanted):
                self.fails |= situation.occupancy.count_with(host_ports, held) > 0
        for slot, nominees in situation.nominees.items():
            self.fails[slot] |= any(_holds(nominee, port) for nominee in nominees for port in wanted)

    def assume(self, slot: int) -> None:
        self.fails[slot] = True

    def blockers(self, slot: int) -> list[Blocker]:
        situation = self._situation
        present = [*situation.occupancy.pods_on(situation.table.nodes[slot].name), *situation.nominees.get(slot, ())]
        return [
            PortBlocker(
                self.plugin,
                f"host port {port.port}/{port.protocol} is held by {name_pods(holders, situation.pod)}",
                port=port.port,
                protocol=port.protocol,
                pods=holders,
            )
            for port in self._wanted
            if (holders := tuple(pod for pod in present if _holds(pod, port)))
        ]


def _clash(one: HostPort, other: HostPort) -> bool:
    return one[:2] == other[:2] and (one.address == other.address or ANY_ADDRESS in (one.address, other.address))


def _holds(pod: Pod, port: HostPort) -> bool:
    return any(_clash(port, held) for held in host_ports(pod))


def port_filters(situation: Situation) -> Iterator[Filter]:
    if wanted := host_ports(situation.pod):
        yield PortFilter(situation, wanted)
    elif not situation.pod.knows("spec.containers.ports"):
        yield on_every_node(situation.table, not_shown(Plugin.NODE_PORTS, "the pod's ports"))
