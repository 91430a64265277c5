"""A real Ray cluster of two nodes, which speaks only on loopback."""

import socket
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # loopback, with no route sought to 8.8.8.8
    "RAY_AUTH_MODE": "disabled",
    "RAY_enable_metrics_collection": "0",
}
_PATIENT = {  # a busy machine is slow to start a node
    "RAY_raylet_start_wait_time_s": "120",
    "RAY_agent_register_timeout_ms": "300000",
    "RAY_worker_register_timeout_seconds": "300",
    "RAY_py_gcs_connect_timeout_s": "120",
}


@contextmanager
def two_nodes():
    """Yields the cluster, and the node that is not its head."""
    with pytest.MonkeyPatch.context() as patch, tempfile.TemporaryDirectory() as folder:
        for name, value in {**_QUIET, **_PATIENT, "RAY_TMPDIR": folder}.items():
            patch.setenv(name, value)
        ray = pytest.importorskip("ray")
        from ray.cluster_utils import Cluster

        patch.setattr(ray._private.ray_constants, "ENABLE_RAY_CLUSTER", False)
        # Even with no dashboard and no usage statistics, this process asks the clouds' metadata
        # services where it runs, and reports that statistics are off.
        patch.setattr(ray._private.node.Node, "start_api_server", lambda *_, **__: None)
        start_raylet = ray._private.node.Node.start_raylet

        def start_without_waiting(node, *args, **options):
            # The raylet allows its dashboard agent 15 s to write this file, whatever the load.
            name = f"dashboard_agent_listen_port_{node.node_id}"
            Path(node.get_session_dir_path(), name).write_text("-1")
            return start_raylet(node, *args, **options)

        patch.setattr(ray._private.node.Node, "start_raylet", start_without_waiting)
        # A node that finds a TPU asks Google's metadata service about it.
        node = {"num_cpus": 1, "resources": {"TPU": 0}, "node_ip_address": "127.0.0.1"}
        cluster = Cluster(enable_token_auth=False)
        try:
            cluster.add_node(**node, **_agent_ports(), include_dashboard=False, no_monitor=True)
            yield cluster, cluster.add_node(**node, **_agent_ports())
        finally:
            ray.shutdown()
            cluster.shutdown()


def _agent_ports():
    """A node that must learn these from its agents gives up on them after a few seconds."""
    names = ("runtime_env_agent", "metrics_agent", "metrics_export", "dashboard_agent_listen")
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in names]
        return {f"{name}_port": s.getsockname()[1] for name, s in zip(names, sockets, strict=True)}
