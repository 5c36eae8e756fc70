"""`groundwire serve` in a process of its own, with stand-ins behind it. Linux only.

python -m benchmarks.serving burst
python -m benchmarks.serving overhead
python -m benchmarks.serving memory
python -m benchmarks.serving stalls
"""

import asyncio
import json
import multiprocessing
import os
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from http.client import HTTPConnection
from pathlib import Path
from statistics import median, quantiles

import httpx

from benchmarks.services import question, services
from groundwire import aask
from tests.standins.long_inputs import long_pdf, long_verification
from tests.standins.service import events_in, serving_command

HEIGHT = {"type": "integer"}
MEMORY_CAP = 2 * 2**30


async def as_json(client: httpx.AsyncClient, number: int) -> dict:
    return (await client.post("/ask", json={"question": question(number), "schema": HEIGHT})).json()


async def as_events(client: httpx.AsyncClient, number: int) -> dict:
    body = {"question": question(number), "schema": HEIGHT, "stream": True}
    return events_in((await client.post("/ask", json=body)).text)[-1][1]


async def as_chat(client: httpx.AsyncClient, number: int) -> dict:
    body = {
        "model": "groundwire",
        "messages": [{"role": "user", "content": question(number)}],
        "response_format": {"type": "json_schema", "json_schema": {"schema": HEIGHT}},
    }
    return (await client.post("/v1/chat/completions", json=body)).json()["groundwire"]


async def as_tool_call(client: httpx.AsyncClient, number: int) -> dict:
    call = {"name": "ask", "arguments": {"question": question(number), "schema": HEIGHT}}
    body = {"jsonrpc": "2.0", "id": number, "method": "tools/call", "params": call}
    last = (await client.post("/mcp", json=body)).text.rpartition("data: ")[2]
    return json.loads(last)["result"]["structuredContent"]


async def as_upload(client: httpx.AsyncClient, number: int) -> dict:
    form = {"question": question(number), "schema": json.dumps(HEIGHT)}
    files = {"files": ("tower.txt", f"Tower {number} is {number} metres tall.")}
    return (await client.post("/extract", data=form, files=files)).json()


DOORS = (as_json, as_events, as_chat, as_tool_call, as_upload)


async def outcomes(address: str, numbers: range, clients: int) -> Counter:
    """Each client has a connection of its own, and the questions take the doors in turn."""
    waiting, counts = iter(numbers), Counter()

    async def one_client() -> None:
        async with httpx.AsyncClient(base_url=address, timeout=300, verify=False) as client:
            for number in waiting:
                result = await DOORS[number % len(DOORS)](client, number)
                quotes = [each["quote"] for each in result.get("citations", ())]
                cited = quotes and all(f"Tower {number} " in quote for quote in quotes)
                counts["right" if cited and result["output"] == number else "WRONG"] += 1

    await asyncio.gather(*(one_client() for _ in range(clients)))
    return counts


def watch_health(address: str, pipe) -> None:
    """In a process of its own, so that the other clients' work is not counted."""
    seconds = []
    pipe.send("ready")
    while not pipe.poll(0.02):
        began, connection = time.perf_counter(), HTTPConnection(address.removeprefix("http://"))
        connection.request("GET", "/health")
        assert json.load(connection.getresponse()) == {"status": "ok"}
        seconds.append(time.perf_counter() - began)
        connection.close()
    pipe.send(seconds)


async def burst(address: str, settings: dict, pid: int) -> None:
    for first in (100, 300):
        ours, theirs = multiprocessing.Pipe()
        multiprocessing.Process(target=watch_health, args=(address, theirs)).start()
        ours.recv()
        began = time.perf_counter()
        counts = await outcomes(address, range(first, first + 200), clients=200)
        took = time.perf_counter() - began
        ours.send("stop")
        waits = [1000 * each for each in ours.recv()]
        print(
            f"200 clients: {dict(counts)} in {took:.1f} s. /health, {len(waits)} calls: median "
            f"{median(waits):.0f} ms, 99th percentile "
            f"{quantiles(waits, n=100, method='inclusive')[-1]:.0f} ms, longest {max(waits):.0f} ms"
        )


async def overhead(address: str, settings: dict, pid: int) -> None:
    async def in_python(client: httpx.AsyncClient, number: int) -> dict:
        return (await aask(question(number), HEIGHT, **settings)).model_dump()

    seconds = {door: [] for door in (in_python, as_json, as_events, as_chat, as_tool_call)}
    async with httpx.AsyncClient(base_url=address, timeout=300) as client:
        await in_python(client, 1)
        for number in range(100, 109):
            for door, times in seconds.items():
                began = time.perf_counter()
                assert (await door(client, number))["output"] == number
                times.append(time.perf_counter() - began)
    bare = median(seconds[in_python])
    for door, times in seconds.items():
        print(f"{door.__name__}: {median(times):.3f} s, {median(times) / bare - 1:+.1%}")


def footprint(pid: int) -> str:
    status = dict(re.findall(r"(\w+):\s+(\d+)", Path(f"/proc/{pid}/status").read_text()))
    files = len(list(Path(f"/proc/{pid}/fd").iterdir()))
    return f"{int(status['VmRSS']) // 1024} MB, {status['Threads']} threads, {files} open files"


async def memory(address: str, settings: dict, pid: int) -> None:
    counts = Counter()
    for done in range(0, 2000, 250):
        counts += await outcomes(address, range(100 + done, 350 + done), clients=64)
        print(f"{done + 250} requests: {dict(counts)}; {footprint(pid)}", flush=True)


def processor_seconds(pid: int) -> float:
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def peak_megabytes(pid: int) -> int:
    return int(re.findall(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) // 1024


async def stalls(address: str, settings: dict, pid: int) -> None:
    resource.prlimit(pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))
    form = {"question": question(7), "schema": json.dumps(HEIGHT)}
    long, short = (
        long_pdf(1000, "Tower 7 is 7 metres tall."),
        long_pdf(1, "Tower 7 is 7 metres tall."),
    )

    async def upload(pdf: bytes, **more: float) -> httpx.Response:
        return await client.post("/extract", data=form | more, files={"files": ("a.pdf", pdf)})

    async def one_page(client: httpx.AsyncClient, number: int) -> dict:
        return (await upload(short)).json()

    async def time_each(seconds: dict) -> None:
        for door in (as_json, as_upload, one_page):
            await asyncio.sleep(0.3)
            began = time.perf_counter()
            assert (await door(client, 7))["output"] == 7
            seconds.setdefault(door.__name__, []).append(time.perf_counter() - began)

    async def afterwards(name: str, reply: httpx.Response) -> None:
        await asyncio.sleep(1)
        before = processor_seconds(pid)
        await asyncio.sleep(2)
        share = (processor_seconds(pid) - before) / 2
        print(f"{name}: {reply.status_code}, and from a second later {share:.0%} of a core")

    async with httpx.AsyncClient(base_url=address, timeout=None) as client:
        alone, beside = {}, {}
        await time_each({})
        for _ in range(7):
            await time_each(alone)
        began = time.perf_counter()
        heavy = asyncio.gather(*(upload(long) for _ in range(6)))
        while not heavy.done():
            await time_each(beside)
        statuses = [reply.status_code for reply in await heavy]
        print(f"Six PDFs of 1,000 pages: {statuses} in {time.perf_counter() - began:.0f} s")
        for name, times in beside.items():
            usual = median(alone[name])
            print(
                f"{name}: {usual:.3f} s alone. Beside them, in {len(times)} calls, "
                f"{median(times) / usual:.1f} times that, and at most {max(times) / usual:.1f}"
            )
        await afterwards("/extract", await upload(long, timeout=2))
        body = long_verification(1800, 60_000) | {"timeout": 2}
        await afterwards("/verify", await client.post("/verify", json=body))
        for values, sentences in ((450, 15_000), (900, 30_000), (1800, 60_000)):
            before = processor_seconds(pid)
            reply = await client.post("/verify", json=long_verification(values, sentences))
            spent = processor_seconds(pid) - before
            print(f"{values} values, {sentences} sentences: {reply.status_code}, {spent:.1f} s")
    print(f"At most {peak_megabytes(pid)} MB")


def main(name: str) -> None:
    measure = {"burst": burst, "overhead": overhead, "memory": memory, "stalls": stalls}[name]
    # A model's own time would hide a stall.
    with services(instant=measure is stalls) as (settings, _):
        settings |= {"verifier": "model", "read_pages": False}
        with serving_command(settings, subprocess.DEVNULL) as (address, server):
            asyncio.run(outcomes(address, range(1, 6), clients=5))  # The first use imports much.
            asyncio.run(measure(address, settings, server.pid))


if __name__ == "__main__":
    main(sys.argv[1])
