"""How near a judge's run comes to the ideal throughput, and whether its memory grows with the items.

The server is another process, which answers each request 200 ms after it has arrived. The ideal is 32 replies
in every 200 ms. Each run is a process of its own, timed around `Project.run_judge`. Every item has its own
1024 x 768 screenshot of about 200 kB, the size of those in WebGen-Bench's runs.
"""

import asyncio
import io
import json
import multiprocessing
import os
import re
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from pathlib import Path

IN_FLIGHT = 32
DELAY_S = float(os.environ.get("DELAY_S", 0.2))
"""Raising it shows how much of a shortfall is for want of CPU."""
SIZES = (647, 2588)


def serve(ready):
    choice = {"finish_reason": "stop", "message": {"content": '{"reason": "It works.", "verdict": "YES"}'}}
    body = json.dumps(
        {"choices": [choice], "usage": {"prompt_tokens": 1200, "completion_tokens": 12}}
    ).encode()
    response = b"HTTP/1.1 200 OK\r\nContent-Length: %d\r\n\r\n%s" % (len(body), body)

    class Connection(asyncio.Protocol):
        awaited = 0

        def connection_made(self, transport):
            self.transport = transport

        def data_received(self, data):
            if not self.awaited:
                head, _, data = data.partition(b"\r\n\r\n")
                self.awaited = int(re.search(rb"content-length: (\d+)|$", head.lower())[1] or 0)
            self.awaited -= len(data)
            if not self.awaited:
                asyncio.get_running_loop().call_later(DELAY_S, self.transport.write, response)

    async def main():
        server = await asyncio.get_running_loop().create_server(Connection, "127.0.0.1", 0)
        ready.send(server.sockets[0].getsockname()[1])
        await server.serve_forever()

    asyncio.run(main())


def build(path, count):
    import numpy as np
    from PIL import Image

    from proofdesk.judge.assets import Asset
    from proofdesk.judge.protocol import Protocol
    from proofdesk.judge.records import Attempt, Check, Item, Task, Turn
    from proofdesk.storage.queries import protocols
    from proofdesk.storage.rows import append
    from proofdesk.storage.store import Store

    pixels = np.full((768, 1024, 3), 240, np.uint8)
    pixels[:64] = np.random.default_rng(0).integers(0, 256, (64, 1024, 3))
    Image.fromarray(pixels).save(png := io.BytesIO(), "PNG")
    with closing(Store.open(path, create=True)) as store, store.write() as db:
        protocols.put_in_force(db, "webgen-bench", Protocol.built_in("webgen-bench"))
        for number in range(count):
            task = Task.of(f"site{number // 6}", "Build a shop with a catalogue, a basket and a checkout.")
            attempt, check = Attempt.of(task, None), Check.of(task, number % 6, "Add a thing to the basket.")
            shot = Asset.of(png.getvalue() + number.to_bytes(4))
            turn = Turn(
                Turn.id_for(attempt, check, 0), attempt.id, check.id, 0, "Click", screenshot_id=shot.id
            )
            append(
                db, [task, attempt, check, shot, turn, Item.of("webgen-bench", task, attempt, check=check)]
            )


def run(path, port):
    from proofdesk import open_project

    with open_project(path) as project:
        url = f"http://127.0.0.1:{port}/v1"
        project.add_judge("j", provider="openai", model="m", base_url=url, concurrency=IN_FLIGHT)
        project.test_judge("j")  # loads the libraries
        started, cpu = time.perf_counter(), time.process_time()
        result = project.run_judge("j")
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 1024
    )
    return result["answered"], seconds, cpu, peak_mb


def main():
    spawn = multiprocessing.get_context("spawn")
    listening, ready = spawn.Pipe()
    spawn.Process(target=serve, args=(ready,), daemon=True).start()
    port = listening.recv()
    for count in map(int, sys.argv[1:] or SIZES):
        with tempfile.TemporaryDirectory() as folder:
            os.environ["XDG_CONFIG_HOME"] = folder
            path = Path(folder, "study.proofdesk")
            with ProcessPoolExecutor(1, spawn, max_tasks_per_child=1) as pool:
                pool.submit(build, path, count).result()
                answered, seconds, cpu, peak_mb = pool.submit(run, path, port).result()
        share = answered * DELAY_S / IN_FLIGHT / seconds
        print(
            f"{answered:,} of {count:,} items in {seconds:.2f} s: {share:.1%} of the ideal, "
            f"{cpu / count * 1000:.1f} ms of CPU an item, peak {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    main()
