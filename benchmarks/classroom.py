"""A class on one server: the time that Pause takes, and the server's memory for each tab.

The pupils' tabs are plain connections that answer as a browser does, since each pupil's browser
runs on a machine of its own. Pause is timed from the click until Go is enabled and the last frame
has come. The figure is the worst of all the running tabs, each paused five times in turn.
"""

import asyncio
import json
import re
import statistics
import time
from collections.abc import Iterator
from typing import Any

import psutil
from bokeh.protocol import Protocol
from tornado.httpclient import AsyncHTTPClient
from tornado.websocket import websocket_connect

from benchmarks import machine
from benchmarks.app import MOST_MILLISECONDS, served
from benchmarks.harness import ROUNDS
from benchmarks.table import Row, verdict

IDLE = 30
RUNNING = (
    "page=simulate",
    "page=simulate&rule=forest_fire&size=256",
    "page=steer&rule=life&controller=lookahead&target=0.1",
    "page=steer&rule=sirs&written=0,2&controller=greedy&target=0.1",
    "page=evolve",
)


class Tab:
    async def open(self, address: str, query: str) -> "Tab":
        page = await AsyncHTTPClient().fetch(f"{address}?{query}", request_timeout=120)
        token = re.search(r'"token":"([^"]+)"', page.body.decode())[1]
        self._socket = await websocket_connect(f"ws{address[4:]}ws", subprotocols=["bokeh", token])
        await self._socket.read_message()  # The server greets first.
        self._ids: dict[str, str] = {}
        self.frames, self.changed, self.going, self._loaded = 0, 0.0, False, asyncio.Event()
        self._listening = asyncio.create_task(self._listen())
        self._send("PULL-DOC-REQ", {})
        await self._loaded.wait()
        self._event("document_ready")
        return self

    def click(self, label: str) -> None:
        self._event("button_click", model={"id": self._ids[label]})

    async def _listen(self) -> None:
        while (text := await self._socket.read_message()) is not None:
            content = json.loads(text) if isinstance(text, str) else {}
            if "doc" in content:
                self._note_ids(content["doc"])
                self._loaded.set()
            for event in content.get("events", ()):
                if event.get("attr") == "frame":
                    self.frames, self.changed = self.frames + 1, time.perf_counter()
                    serial = dict(event["new"]["entries"])["serial"]
                    data = {"type": "map", "entries": [["shown", serial]]}
                    self._event("data_event", model={"id": self._ids["board"]}, data=data)
                elif event.get("attr") == "disabled" and event["model"]["id"] == self._ids["Go"]:
                    self.going, self.changed = event["new"], time.perf_counter()

    def _note_ids(self, node: Any) -> None:
        if isinstance(node, dict):
            attributes = node.get("attributes", {})
            if attributes.get("class_name") == "Board":
                self._ids["board"] = node["id"]
            elif attributes.get("label") in ("Go", "Pause"):
                self._ids[attributes["label"]] = node["id"]
            node = list(node.values())
        for child in node if isinstance(node, list) else ():
            self._note_ids(child)

    def _event(self, name: str, **values: Any) -> None:
        entries = {"type": "map", "entries": [list(pair) for pair in values.items()]}
        data = {"type": "event", "name": name, "values": entries}
        event = {"kind": "MessageSent", "msg_type": "bokeh_event", "msg_data": data}
        self._send("PATCH-DOC", {"events": [event]})

    def _send(self, kind: str, content: dict[str, Any]) -> None:
        header = Protocol().create("PULL-DOC-REQ").header | {"msgtype": kind}
        for part in header, {}, content:
            self._socket.write_message(json.dumps(part))


def rows() -> Iterator[Row]:
    with machine.pinned(machine.ALL_CORES), served() as (server, address):
        yield from asyncio.run(_lesson(psutil.Process(server.pid), address))


async def _lesson(server: psutil.Process, address: str) -> list[Row]:
    running = [await Tab().open(address, query) for query in RUNNING]
    await asyncio.sleep(10)
    for tab in running:  # Compiling is not counted.
        tab.click("Go")
        while tab.frames < 10:
            await asyncio.sleep(0.1)
    before = server.memory_info().rss
    idle = [await Tab().open(address, RUNNING[0]) for _ in range(IDLE)]
    megabytes = (server.memory_info().rss - before) / len(idle) / 1e6
    frames, waits = [tab.frames for tab in running], []
    await asyncio.sleep(5)
    rates = [(tab.frames - earlier) / 5 for tab, earlier in zip(running, frames, strict=True)]
    for tab in running * ROUNDS:
        began = time.perf_counter()
        tab.click("Pause")
        while tab.going or time.perf_counter() < tab.changed + 1:
            await asyncio.sleep(0.1)
        waits.append(1000 * (tab.changed - began))
        tab.click("Go")
        await asyncio.sleep(0.5)
    work = f"{IDLE} idle tabs and {len(running)} running"
    pause = f"{max(waits):.0f} ms; median {statistics.median(waits):.0f}"
    met = verdict(max(waits) <= MOST_MILLISECONDS)
    return [
        Row(f"{work}: Pause", pause, target=f"{MOST_MILLISECONDS} ms", verdict=met),
        Row(f"{work}: frames of each", ", ".join(f"{rate:.0f}" for rate in rates) + " /s"),
        Row("The server's memory for an idle tab", f"{megabytes:.1f} MB"),
    ]
