"""A scripted OpenAI-compatible server with a latency and limits. It says nothing about a judge's quality."""

import asyncio
import json
import re
from contextlib import suppress

import click

# Its label is the one of these that the request offers. The rest does for a chat's reply too.
_LABELS = (b'"pass"', b'"5"', b'"yes"')


def _answer(label: bytes) -> dict[str, object]:
    verdict = json.dumps(
        {"reasoning": "The script says 4817.", "label": json.loads(label), "confidence": 0.9, "name": "Sample"}
    )
    return {
        "choices": [{"message": {"role": "assistant", "content": verdict}, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 100, "completion_tokens": 20},
    }


def _response(status: str, body: object, more: str = "") -> bytes:
    content = json.dumps(body)
    return f"HTTP/1.1 {status}\r\n{more}Content-Length: {len(content)}\r\n\r\n{content}".encode()


async def _serve(latency: float, slots: int, reject_over: int) -> None:
    answers = {label: _response("200 OK", _answer(label)) for label in _LABELS}
    refusal = _response("429 Too Many Requests", {"error": "too many at once"}, "Retry-After: 1\r\n")
    places, held = asyncio.Semaphore(slots), set()

    async def talk(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with suppress(EOFError, ConnectionError):
            while True:
                head = await reader.readuntil(b"\r\n\r\n")
                body = await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
                if reject_over and len(held) >= reject_over:
                    writer.write(refusal)
                    continue
                held.add(writer)
                async with places:
                    await asyncio.sleep(latency)
                held.remove(writer)
                writer.write(answers[next((label for label in _LABELS if label in body), _LABELS[-1])])

    server = await asyncio.start_server(talk, "127.0.0.1", 0, backlog=1024)
    click.echo(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}")
    await server.serve_forever()


@click.command()
@click.option("--latency", default=0.0, help="Seconds for each answer.")
@click.option("--slots", default=1024, help="Answers worked on at once. The rest queue.")
@click.option("--reject-over", default=0, help="Answer 429 above this many at once.")
def main(latency: float, slots: int, reject_over: int) -> None:
    asyncio.run(_serve(latency, slots, reject_over))


main()
