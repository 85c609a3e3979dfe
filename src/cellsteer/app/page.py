"""What every page has: buttons, a speed, a seed, presets, undo, an address, downloads and code.

Work runs on a thread, one frame's worth at a time, so the server always answers. A page never gets
more than two frames ahead of its browser, so a tab that is closed starts no more.
"""

import asyncio
import io
import time
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from functools import partial
from typing import Any, ClassVar

import numpy as np
import panel as pn
from matplotlib.figure import Figure
from pandas import DataFrame

from cellsteer import plots
from cellsteer.app import address, fields, layout
from cellsteer.app.board import Board
from cellsteer.app.downloads import CodeBox, Download
from cellsteer.app.fields import Field, RefusedError, has_mistake, plain_text
from cellsteer.app.history import History, Snapshot
from cellsteer.app.scripts import Script
from cellsteer.base.errors import InputError

MAX_RECORDS = 10_000  # Rows of a table that grows with each frame.

_FRAMES_A_SECOND = 60
_FRAMES_AHEAD = 2
_SECONDS_BETWEEN_CHARTS = 0.25
_SECONDS_OF_SILENCE = 1
_SECONDS_IN_A_STROKE = 1  # Touches that follow sooner are undone together.
_NOT_UNDONE = ("speed", "pen")  # Fields whose change loses nothing.
_LARGEST_SEED = 2**31
_OWN_SETTINGS = "Your own settings"
_WAITING = "Go waits until the mistake under a field is mended."
_NOT_RECORDING = (
    "The Python lines are full, so they no longer follow the screen. Setup starts afresh."
)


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
    status_lines: ClassVar[int] = 2

    script: Script
    above_board: Sequence[Any] = ()

    def __init__(
        self, own_fields: Mapping[str, Field], board: Board, charts: Sequence[Any]
    ) -> None:
        before = set(vars(self))
        speeds = {f"{speed:g}": speed for speed in self.speeds}
        speed = fields.choice(f"Speed: {self.unit}s a frame", speeds, live=True)
        speed.widget.value = 1
        self.fields = {
            **own_fields,
            "speed": speed,
            "seed": fields.whole("Seed", 0, 0, _LARGEST_SEED),
        }
        self.board, self._charts = board, charts
        self._usual = self._field_values()
        self._preset = fields.choice("Preset", [*self.presets, _OWN_SETTINGS], live=True)
        self._inputs = layout.inputs(*(each.view for each in (self._preset, *self.fields.values())))
        self._status = layout.status_line(self.status_lines)
        self._notice = plain_text("", "notice", color="#882255")
        self._code = CodeBox(css_classes=["code"], sizing_mode="stretch_width", margin=(4, 10))
        self._buttons = {
            label: pn.widgets.Button(label=label, on_click=action, width=72, margin=4)
            for label, action in [
                ("Setup", self.restart),
                ("Step", self.step),
                ("Go", self.go),
                ("Pause", self.pause),
                ("Undo", self.undo),
                ("Redo", self.redo),
            ]
        }
        self._buttons["Go"].color = "primary"
        self._lock, self._history = asyncio.Lock(), History()
        self._charts_due = self._stroke_ends = 0.0
        self._halting = self._filling = self._setting_up = self._closed = False
        self._going: object = None
        self._remark = self._said = ""
        self.on_change: Callable[[], None] = lambda: None
        """Hears that the address may have changed."""
        self._preset_values = {name: self._usual | dict(v) for name, v in self.presets.items()}
        self.fill(self._preset_values[self._preset.value])
        self._applied = self._first = self._field_values()
        self._own_names = {*vars(self), "_own_names"} - before
        self._drawn_on = False
        self._preset.widget.param.watch(self._choose_preset, "value")
        for name, field in self.fields.items():
            field.widget.param.watch(partial(self._field_changed, name), "value")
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

    @abstractmethod
    def subject(self) -> str:
        """Name the rule or the map, for the title of a picture."""

    @abstractmethod
    def ending(self) -> str:
        """Return the lines that follow `script`, print its result and draw it.

        They may use `plots` and `plt`, and need not show the figure.
        """

    @property
    def code(self) -> str:
        imports = "import matplotlib.pyplot as plt\nfrom cellsteer import plots"
        return f"{self.script}\n{imports}\n\n{self.ending()}\nplt.show()\n"

    def address(self) -> tuple[str, bool]:
        """Return the query that brings the page back, and whether it holds all the user's work."""
        query, whole = address.query_of(self.title, self.fields, self._first)
        return query, whole and not self._drawn_on

    def follow(self, query: Mapping[str, str]) -> None:
        """Take the fields of a link. `begin` then sets them up."""
        values, self._remark = address.values_of(query, self.fields)
        self.fill(self._first | values)

    async def begin(self) -> None:
        """Set up, with nothing before it to go back to."""
        await self.restart()
        async with self.editing():
            self._history.past.clear()

    def look_out(self, *_: object) -> None:
        if self._halting or self._closed:
            raise HaltedError

    def close(self) -> None:
        """Stop for good, since the tab has gone."""
        self._going, self._closed = None, True

    def fill(self, values: Mapping[str, Any]) -> None:
        """Set some fields, without setting up."""
        with self._quietly():
            for name, value in values.items():
                self.fields[name].widget.value = value

    def view(self) -> pn.viewable.Viewable:
        downloads = [
            Download(label, f"{self.title.lower()}.{kind}", make)
            for label, make, kind in [
                ("Data (CSV)", self._csv, "csv"),
                ("Picture (PNG)", self._png, "png"),
                ("Python (PY)", self._py, "py"),
            ]
        ]
        stage = [layout.row(*self._buttons.values()), self._status, *self.above_board]
        stage += [self.board, self._notice]
        results = [plain_text(self.lead, "lead"), *self._charts, layout.row(*downloads), self._code]
        return layout.page(self._inputs, stage, results)

    async def restart(self, _: object = None, *, preset: str = "") -> None:
        self._give_up_work()
        async with self.editing():
            self._check_fields()
            self._status.object = "Setting up…"
            before, self._setting_up = self._snapshot(), True
            try:
                await self.prepare()
                await asyncio.to_thread(self.setup())
            finally:
                self._setting_up = False
            self._history.add(before)
            self._drawn_on = False
            if preset:  # A file may have filled in more.
                self._preset_values[preset] = self._field_values()

    async def undo(self, _: object = None, *, back: bool = True) -> None:
        self._give_up_work()
        async with self.editing():
            if (
                has_mistake(self._inputs)
                and back
                and not address.alike(self._applied, self._field_values())
            ):
                then: Snapshot | None = self._snapshot()  # The mistake is the last thing done.
            else:
                then = self._history.travel(self._snapshot(), back=back)
            if then:
                self.fill(then.values)
                await self.prepare()
                self.fill(then.values)  # A file that comes back brings its own rule.
                self._check_fields()
                self.setup()  # Only for which fields it shows.
                vars(self).update(then.state)

    async def redo(self, _: object = None) -> None:
        await self.undo(back=False)

    async def step(self, _: object = None) -> None:
        self.pause()
        async with self.editing():
            if not has_mistake(self._inputs):
                await self._work(1)

    async def go(self, _: object = None) -> None:
        self._set_going(True)
        run = self._going
        try:
            while self._going is run and not self._closed:
                began, speed = time.monotonic(), self.fields["speed"].value
                async with self._lock:
                    if has_mistake(self._inputs):
                        break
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
                if not has_mistake(self._inputs):
                    self._applied = self._field_values()
            self._show()

    @asynccontextmanager
    async def drawing(
        self, *, in_address: bool = False, alone: bool = False
    ) -> AsyncIterator[None]:
        """Do as `editing` does, for a touch that Undo takes back with its stroke, or `alone`."""
        async with self.editing():
            if alone or time.monotonic() > self._stroke_ends:
                self._history.add(self._snapshot())
            self._drawn_on = not in_address
            yield
            self._stroke_ends = 0.0 if alone else time.monotonic() + _SECONDS_IN_A_STROKE

    def _check_fields(self) -> None:
        for field in (self._preset, *self.fields.values()):
            field.check()

    def _give_up_work(self) -> None:
        """Stop a run, and a slow Step or Setup too."""
        self.pause()
        self._halting, self._stroke_ends = self._lock.locked(), 0.0

    def _field_values(self) -> dict[str, Any]:
        return {name: field.widget.value for name, field in self.fields.items()}

    def _snapshot(self) -> Snapshot:
        state = {name: value for name, value in vars(self).items() if name not in self._own_names}
        return Snapshot.of(self._applied, state)

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        filling, self._filling = self._filling, True
        try:
            yield
        finally:
            self._filling = filling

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
        self._show_buttons()

    def _show_buttons(self) -> None:
        going, mistaken = bool(self._going), has_mistake(self._inputs)
        usable = {"Step": not mistaken, "Go": not (going or mistaken), "Pause": going}
        usable |= {"Undo": mistaken or bool(self._history.past), "Redo": bool(self._history.future)}
        for label, enabled in usable.items():
            self._buttons[label].disabled = not enabled

    def _show(self) -> None:
        with pn.io.hold():
            with suppress(RefusedError):
                self._said = self.draw()
            waiting = f"{_WAITING}\n" * has_mistake(self._inputs)
            self._status.object = waiting + self._said
            if not self._going or time.monotonic() > self._charts_due:
                self._charts_due = time.monotonic() + _SECONDS_BETWEEN_CHARTS
                self._show_slowly_changing()

    def _show_slowly_changing(self) -> None:
        self.chart()
        self._code.object = self.code
        self._notice.object = _NOT_RECORDING if self.script.is_full else self._remark
        self._name_preset()
        self._show_buttons()
        self.on_change()

    def _name_preset(self) -> None:
        values = self._field_values()
        names = [k for k, own in self._preset_values.items() if address.alike(own, values)]
        if self._preset.value not in names:
            with self._quietly():
                self._preset.widget.value = next(iter(names), _OWN_SETTINGS)

    def _choose_preset(self, event: Any) -> None:
        if not self._filling and event.new in self.presets:
            self.fill({**self._usual, **self.presets[event.new]})
            self._remark = ""
            pn.state.execute(partial(self.restart, preset=event.new))

    def _field_changed(self, name: str, _: object) -> None:
        if not self._filling:
            act = self._redraw if name in _NOT_UNDONE else self._note_change
            pn.state.execute(act if self.fields[name].live else self.restart)

    async def _note_change(self) -> None:
        async with self.editing():
            self._history.add(self._snapshot())

    async def _redraw(self, _: object = None) -> None:
        async with self.editing():
            pass

    async def _csv(self) -> bytes:
        async with self._lock:
            return self.table().to_csv(index=False).encode()

    async def _png(self) -> bytes:
        def save() -> bytes:
            figure, file = self.picture(), io.BytesIO()
            title = f"{self.subject()}: {self._said.splitlines()[0]}"
            figure.suptitle(plots.literal(title), wrap=True)
            figure.savefig(file, format="png", dpi=150)
            return file.getvalue()

        async with self._lock:
            return await asyncio.to_thread(save)

    async def _py(self) -> bytes:
        async with self._lock:
            return self.code.encode()
