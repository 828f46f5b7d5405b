import os

import pytest
from hypothesis import HealthCheck, settings

from annotator.outbound import clients, gate
from tests.support.receiver import Receiver
from tests.support.scripted_model import ScriptedModel
from tests.support.server import Server, free_port
from tests.support.task_folder import TaskFolder

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=60, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def no_real_providers(monkeypatch):
    """Whatever the developer has set, no test finds a key or a real model server by default."""
    for name in list(os.environ):
        if name.endswith(("_API_KEY", "_BASE_URL", "_ENDPOINT", "_TOKEN")) or name.startswith(
            ("AWS_", "GOOGLE_", "ANNOTATOR_SCHEDULER")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("OLLAMA_HOST", f"http://127.0.0.1:{free_port()}")
    # Ports come round again, and what was learnt of one server must not be taken for another's.
    clients.client_for.cache_clear()
    gate.shared_gate.cache_clear()


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.stop()


@pytest.fixture
def task(tmp_path, model):
    return TaskFolder(tmp_path / "task", model.url)


@pytest.fixture
def serve(task):
    """Starts `annotator start` on the task as it stands, or the given command, and ends it after the test."""
    started = []

    def start(*arguments, key_file=task.folder / "admin_api_key.txt"):
        started.append(Server(*(arguments or ("start", task.path)), key_file=key_file))
        return started[-1]

    yield start
    for server in started:
        server.kill()


@pytest.fixture
def receiver():
    made = Receiver()
    yield made
    made.stop()
