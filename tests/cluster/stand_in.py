"""Print where a new Ray cluster would turn. No cluster starts, and no socket opens.

`ray.init` is replaced by a stand-in that runs Ray's own start-up code in the environment that it is given, with
recorders in place of the calls that reach a network. The argument is an address for Hedona, or `unguarded`.
"""

import asyncio
import importlib.abc
import importlib.machinery
import json
import sys
from urllib.parse import urlsplit

from hedona.cluster.connection import connected

asked = set()


def refuse_network(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo", "socket.sendto"):
        raise SystemExit(f"{event} got past the recorders: {arguments}")


def record_request(_session, request, **_):
    import requests

    asked.add(urlsplit(request.url).hostname)
    raise requests.ConnectionError


def record_route(_address):
    asked.add("a route to the internet")
    return "127.0.0.1"


def stand_in_for_init(*_, resources=None, **__):
    import requests
    from ray._common.usage import usage_lib
    from ray._private import services
    from ray._private.accelerators import TPUAcceleratorManager
    from ray._private.resource_and_label_spec import ResourceAndLabelSpec
    from ray.dashboard.modules.usage_stats.usage_stats_head import UsageStatsHead

    requests.Session.send = record_request
    services.node_ip_address_from_perspective = record_route
    services.get_node_ip_address()

    # The worst case: a machine with a TPU, and a kind of cluster that reports even with statistics off.
    TPUAcceleratorManager.get_current_node_num_accelerators = staticmethod(lambda: 1)
    accelerator, _count = ResourceAndLabelSpec._get_current_node_accelerator(0, resources or {})
    if accelerator:
        accelerator.get_current_node_accelerator_type()
    usage_lib.is_ray_init_cluster = lambda _: False
    UsageStatsHead.gcs_client = None
    head = UsageStatsHead.__new__(UsageStatsHead)
    head.client = usage_lib.UsageReportClient()
    head.usage_stats_enabled = False
    if usage_lib.usage_stats_enabled():
        asked.add("usage statistics")
    asyncio.run(head.run())


class WithStandIn(importlib.abc.MetaPathFinder):
    """Swaps `ray.init` as Ray is imported. When that happens is Hedona's choice, and part of what is tested."""

    def find_spec(self, name, path, target=None):
        if name != "ray":
            return None
        spec = importlib.machinery.PathFinder.find_spec(name)
        run_module = spec.loader.exec_module

        def run_and_swap(module):
            run_module(module)
            module.init = stand_in_for_init

        spec.loader.exec_module = run_and_swap
        return spec


sys.addaudithook(refuse_network)
sys.meta_path.insert(0, WithStandIn())
if sys.argv[1] == "unguarded":
    import ray

    assert ray.init is stand_in_for_init
    ray.init()
else:
    with connected(sys.argv[1]):
        pass
json.dump(sorted(asked), sys.stdout)
