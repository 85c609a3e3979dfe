"""What every page has: Setup, Step, Go and Pause, a speed, a seed, presets, downloads and code.

Work runs on a thread, one frame's worth at a time, so the server always answers. A page never gets
more than two frames ahead of its browser, so a tab that is closed starts no more.
"""

import asyncio
import io
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from typing import Any, ClassVar

import numpy as np
import panel as pn
from matplotlib.figure import Figure
from pandas import DataFrame

from cellsteer.app import fields
from cellsteer.app.board import Board
from cellsteer.app.fields import Field, RefusedError, plain_text
from cellsteer.app.scripts import Script
from cellsteer.base.errors import InputError

MAX_RECORDS = 10_000  # Rows of a table that grows with each frame.

_FRAMES_A_SECOND = 60
_FRAMES_AHEAD = 2
_SECONDS_BETWEEN_CHARTS = 0.25
_SECONDS_OF_SILENCE = 1
_LARGEST_SEED = 2**31


class HaltedError(BaseException):
    """Raised inside the library's `progress` or `watch`, to give up a call at once."""


@contextmanager
def rewinding(rng: np.random.Generator) -> Iterator[None]:
    """Undo the draws of a call that is given up, so that the page's script stays true."""
    state = rng.bit_generator.state
    try:
        yield
    except HaltedError:
        rng.bit_generator.state = state
        raise


class Page(ABC):
    title: ClassVar[str]
    lead: ClassVar[str]
    """A sentence on what to try."""
    presets: ClassVar[Mapping[str, Mapping[str, Any]]]
    """Values of `fields` by name. A preset leaves the others at their first values."""
    unit: ClassVar[str] = "step"
    speeds: ClassVar[Sequence[float]] = (0.1, 0.25, 1, 4, 16, 64, 256, 1024)
    """Units a frame. Below 1, frames come less often."""

    script: Script

    def __init__(
        self, own_fields: Mapping[str, Field], board: Board, charts: Sequence[Any]
    ) -> None:
        speeds = {f"{speed:g}": speed for speed in self.speeds}
        speed = fields.choice(f"Speed: {self.unit}s a frame", speeds, live=True)
        speed.widget.value = 1
        self.fields = {
            **own_fields,
            "speed": speed,
            "seed": fields.whole("Seed", 0, 0, _LARGEST_SEED),
        }
        self.board, self._charts = board, charts
        self._firsts = {name: field.widget.value for name, field in self.fields.items()}
        self._preset = fields.choice("Preset", list(self.presets), live=True)
        self._status = plain_text("", "status", **{"font-variant-numeric": "tabular-nums"})
        self._code = plain_text("", "code", **{"font-family": "monospace", "font-size": "12px"})
        self._buttons = {
            label: pn.widgets.Button(label=label, on_click=action, width=84, margin=(4, 4))
            for label, action in [
                ("Setup", self.restart),
                ("Step", self.step),
                ("Go", self.go),
                ("Pause", self.pause),
            ]
        }
        self._buttons["Go"].color = "primary"
        self._lock, self._charts_due = asyncio.Lock(), 0.0
        self._halting = self._filling = self._setting_up = self._closed = False
        self._going: object = None
        self._set_going(False)
        self.fill({**self._firsts, **self.presets[self._preset.value]})
        self._preset.widget.param.watch(self._choose_preset, "value")
        for field in self.fields.values():
            field.widget.param.watch(self._redraw if field.live else self._field_changed, "value")
        self.setup()()
        self._show()

    async def prepare(self) -> None:  # noqa: B027
        """Do off the server's loop whatever `setup` needs and is slow, such as reading a file."""

    @abstractmethod
    def setup(self) -> Callable[[], None]:
        """Check the fields, and return a function that starts afresh. That may run on a thread."""

    @abstractmethod
    def advance(self, amount: int) -> bool:
        """Do `amount` units on a thread, and return whether there is more to do.

        Pass `self.look_out` to slow calls, and change nothing until they return.
        """

    @abstractmethod
    def draw(self) -> str:
        """Update the board, and return a line of status."""

    @abstractmethod
    def chart(self) -> None:
        """Update the charts, which happens less often."""

    @abstractmethod
    def table(self) -> DataFrame: ...

    @abstractmethod
    def picture(self) -> Figure: ...

    def look_out(self, *_: object) -> None:
        if self._halting or self._closed:
            raise HaltedError

    def close(self) -> None:
        """Stop for good, since the tab has gone."""
        self._going, self._closed = None, True

    def fill(self, values: Mapping[str, Any]) -> None:
        """Set some fields, without setting up."""
        self._filling = True
        try:
            for name, value in values.items():
                self.fields[name].widget.value = value
        finally:
            self._filling = False

    def view(self) -> pn.viewable.Viewable:
        name = self.title.lower()
        downloads = [
            pn.widgets.FileDownload(
                label=label, callback=make, filename=f"{name}.{kind}", width=130, margin=(4, 4)
            )
            for label, make, kind in [
                ("Data (CSV)", self._csv, "csv"),
                ("Picture (PNG)", self._png, "png"),
            ]
        ]
        code = pn.Column(
            self._code,
            max_height=220,
            scroll=True,
            sizing_mode="stretch_width",
            styles={"background": "#f4f5f8", "padding": "8px 0"},
        )
        return pn.FlexBox(
            _column(
                "0 1 250px", self._preset.view, *(field.view for field in self.fields.values())
            ),
            _column(
                "3 1 420px",
                pn.Row(*self._buttons.values(), margin=(0, 6)),
                self._status,
                self.board,
            ),
            _column(
                "2 1 300px",
                plain_text(self.lead, "lead"),
                *self._charts,
                pn.Row(*downloads, margin=(4, 6)),
                code,
            ),
            gap="8px",
            sizing_mode="stretch_width",
        )

    async def restart(self, _: object = None) -> None:
        self.pause()
        self._halting = self._lock.locked()  # A slow Step or Setup is given up, too.
        async with self.editing():
            for field in (self._preset, *self.fields.values()):
                field.say("")
            self._status.object = "Setting up…"
            self._setting_up = True
            try:
                await self.prepare()
                await asyncio.to_thread(self.setup())
            finally:
                self._setting_up = False

    async def step(self, _: object = None) -> None:
        self.pause()
        async with self.editing():
            await self._work(1)

    async def go(self, _: object = None) -> None:
        self._set_going(True)
        run = self._going
        try:
            while self._going is run and not self._closed:
                began, speed = time.monotonic(), self.fields["speed"].value
                async with self._lock:
                    if self._going is run and self.board.behind < _FRAMES_AHEAD:
                        await self._frame(max(1, int(speed)))
                due = began + 1 / _FRAMES_A_SECOND / min(speed, 1)
                await asyncio.sleep(max(0, due - time.monotonic()))
        finally:
            if self._going is run:
                self._set_going(False)

    def pause(self, _: object = None) -> None:
        if self._going:
            # To give up a Setup would leave the old world under the new fields.
            self._halting = self._lock.locked() and not self._setting_up
            self._set_going(False)
            pn.state.execute(self._redraw)

    @asynccontextmanager
    async def editing(self) -> AsyncIterator[None]:
        """Change the page's state between two frames, and then show it."""
        async with self._lock:
            self._halting = False
            with self._forgiving():
                yield
            self._show()

    async def _frame(self, amount: int) -> None:
        with self._forgiving():
            if not await self._work(amount):
                self._set_going(False)
        self._show()

    async def _work(self, amount: int) -> bool:
        """Advance, and say so if that is slow, lest the page look dead."""
        work = asyncio.create_task(asyncio.to_thread(self.advance, amount))
        await asyncio.wait([work], timeout=_SECONDS_OF_SILENCE)
        if not work.done():
            self._status.object = f"{self._status.object} (working…)"
        return await work

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        """Let the page live on after a mistake, paused."""
        try:
            with suppress(HaltedError):
                yield
        except RefusedError:
            self._set_going(False)
        except InputError as error:
            self._set_going(False)
            self._preset.say(str(error))

    def _set_going(self, going: bool) -> None:
        # Each run has a token of its own, so that Pause and then Go cannot leave two loops running.
        self._going = object() if going else None
        self._halting &= not going
        self._buttons["Go"].disabled, self._buttons["Pause"].disabled = going, not going

    def _show(self) -> None:
        with pn.io.hold(), suppress(RefusedError):
            self._status.object = self.draw()
            if not self._going or time.monotonic() > self._charts_due:
                self._charts_due = time.monotonic() + _SECONDS_BETWEEN_CHARTS
                self.chart()
                self._code.object = str(self.script)

    async def _choose_preset(self, event: Any) -> None:
        self.fill({**self._firsts, **self.presets[event.new]})
        await self.restart()

    def _field_changed(self, _: object) -> None:
        if not self._filling:
            pn.state.execute(self.restart)

    async def _redraw(self, _: object = None) -> None:
        async with self.editing():
            pass

    async def _csv(self) -> io.BytesIO:
        async with self._lock:
            return io.BytesIO(self.table().to_csv(index=False).encode())

    async def _png(self) -> io.BytesIO:
        file = io.BytesIO()
        async with self._lock:
            await asyncio.to_thread(lambda: self.picture().savefig(file, format="png", dpi=150))
        file.seek(0)
        return file


def _column(flex: str, *items: Any) -> pn.Column:
    return pn.Column(*items, styles={"flex": flex, "min-width": "0"})
