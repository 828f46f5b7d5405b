"""Make a call on a worker of a Dask cluster, with the same client as anywhere else."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError
from functools import lru_cache, partial
from typing import Any

from annotator.domain.errors import BadInput
from annotator.domain.prompt import Prompt
from annotator.outbound.model_client import NO_CALLS_LEFT, Attempt, ModelClient
from annotator.outbound.provider import Completion, Connection, ProviderError, Remote
from annotator.outbound.providers import connection_beside

_CONNECT_SECONDS, _LOOK_SECONDS = 10, 5


@lru_cache(maxsize=32)
def _client_beside(remote: Remote) -> ModelClient:
    return ModelClient(connection_beside(remote))


def ask_beside(remote: Remote, prompt: Prompt, parameters: Mapping[str, Any]) -> tuple[Attempt, dict[str, str]]:
    """Runs on a worker. Returns the client's notes too."""
    try:
        client = _client_beside(remote)
    except (BadInput, ProviderError) as error:
        return Attempt({}, ProviderError(f"On a worker of the cluster: {error}", "fatal"), 0), {}
    return client.ask(prompt, parameters), dict(client.notes)


class ClusterClient:
    def __init__(self, connection: Connection) -> None:
        try:
            from distributed import Client
        except ImportError as error:
            raise ProviderError("A cluster needs Dask: `pip install 'judge-annotator[cluster]'`.", "fatal") from error
        assert connection.remote
        self.connection, self._remote = connection, connection.remote
        self.has_answered = False
        self.notes: dict[str, str] = {}
        self._connect: Callable[[], Any] = partial(
            Client, connection.url, timeout=_CONNECT_SECONDS, set_as_default=False
        )
        self._dask: Any = None
        self._connecting = threading.Lock()
        self._failed_at = -math.inf

    def ask(
        self,
        prompt: Prompt,
        parameters: Mapping[str, Any],
        last_progress: Callable[[], float] = lambda: 0,
        may_send: Callable[[], bool] = lambda: True,
    ) -> Attempt:
        """Its seconds take in the wait for a worker, by which the dispatcher finds how many calls the cluster takes."""
        from distributed import KilledWorker

        if not may_send():
            return Attempt({}, ProviderError(NO_CALLS_LEFT, "fatal"), 0)
        try:
            dask = self._connected()
            started = time.monotonic()
            future = dask.submit(ask_beside, self._remote, prompt, parameters, pure=False)
            attempt, notes = self._result(dask, future)
        except KilledWorker, CancelledError:
            return Attempt({}, ProviderError("The cluster lost the call.", "passing"), 0)
        except Exception as error:
            problem = f"The cluster at {self.connection.address} cannot make the call: {error}"
            return Attempt({}, ProviderError(problem, "unreachable"), 0)
        self.notes |= notes
        self.has_answered |= isinstance(attempt.result, Completion)
        return attempt._replace(seconds=time.monotonic() - started)

    def _connected(self) -> Any:
        asked_at = time.monotonic()
        with self._connecting:
            if self._dask is None or self._dask.status != "running":
                # Those that waited here share the outcome, or each would wait out a timeout of its own.
                if self._failed_at > asked_at:
                    raise OSError("its scheduler does not answer.")
                try:
                    self._dask = self._connect()
                except OSError as error:
                    self._failed_at = time.monotonic()
                    raise OSError("its scheduler does not answer.") from error
            return self._dask

    @staticmethod
    def _result(dask: Any, future: Any) -> tuple[Attempt, dict[str, str]]:
        while True:
            try:
                found: tuple[Attempt, dict[str, str]] = future.result(_LOOK_SECONDS)
                return found
            except TimeoutError:
                # Dask would wait for one for ever.
                if not dask.nthreads():
                    future.cancel()
                    raise OSError("it has no workers.") from None
