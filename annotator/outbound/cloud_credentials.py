"""Sign calls with the machine's own AWS or Google credentials. Used only where the config asks for it."""

import threading
from collections.abc import Callable, Mapping
from typing import Any

from annotator.outbound.provider import Connection, ProviderError

# Gives the headers for a body.
Signer = Callable[[bytes], Mapping[str, str]]


def cloud_signer(connection: Connection) -> Signer:
    sign, extra = (_aws, "aws") if connection.name == "bedrock" else (_google, "google")
    try:
        signer = sign(connection)
    except ImportError as error:
        raise ProviderError(
            f"Cloud credentials need an extra: pip install 'judge-annotator[{extra}]'.", "fatal"
        ) from error
    except Exception as error:
        raise _no_credentials(connection, error) from error

    def guarded(body: bytes) -> Mapping[str, str]:
        try:
            return signer(body)
        except Exception as error:
            raise _no_credentials(connection, error) from error

    return guarded


def _no_credentials(connection: Connection, error: Exception) -> ProviderError:
    # Their messages can quote files and tokens.
    problem = f"This machine has no usable credentials for {connection.name} ({type(error).__name__})."
    return ProviderError(f"{problem} Sign in with the cloud's own command, or give api_key.", "fatal")


def _aws(connection: Connection) -> Signer:
    from botocore.auth import SigV4Auth
    from botocore.awsrequest import AWSRequest
    from botocore.session import Session

    credentials = Session().get_credentials()
    service = "bedrock-mantle" if "//bedrock-mantle." in connection.url else "bedrock"

    def sign(body: bytes) -> Mapping[str, str]:
        request = AWSRequest("POST", connection.url, data=body)
        SigV4Auth(credentials and credentials.get_frozen_credentials(), service, connection.region).add_auth(request)
        return dict(request.headers)

    return sign


def _google(_: Connection) -> Signer:
    import google.auth
    from google.auth.transport.requests import Request

    credentials: Any = google.auth.default(scopes=["https://www.googleapis.com/auth/cloud-platform"])[0]
    refreshing = threading.Lock()

    def sign(_: bytes) -> Mapping[str, str]:
        with refreshing:
            if not credentials.valid:
                credentials.refresh(Request())
            return {"Authorization": f"Bearer {credentials.token}"}

    return sign
