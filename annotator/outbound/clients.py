"""Find the client that makes a connection's calls: here, or on a cluster."""

from functools import lru_cache

from annotator.outbound.cluster import ClusterClient
from annotator.outbound.model_client import ModelClient
from annotator.outbound.provider import Connection


def new_client(connection: Connection) -> ModelClient | ClusterClient:
    return ClusterClient(connection) if connection.remote else ModelClient(connection)


# Shared by a process's jobs, with its open connections and what it has learnt.
client_for = lru_cache(maxsize=32)(new_client)
