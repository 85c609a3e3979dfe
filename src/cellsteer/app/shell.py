"""The pages together, and the server."""

import errno
import ipaddress
import socket
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit
from weakref import WeakSet

import panel as pn
from bokeh.server.urls import per_app_patterns
from bokeh.util.browser import view

from cellsteer.app.evolve import Evolve
from cellsteer.app.page import Page
from cellsteer.app.rover import RoverPage
from cellsteer.app.simulate import Simulate
from cellsteer.app.steer import Steer
from cellsteer.app.upload import MAX_UPLOAD_BYTES
from cellsteer.app.window import Window
from cellsteer.base.errors import InputError

PAGES: tuple[Any, ...] = (Simulate, Steer, Evolve, RoverPage)

_EVERY_ADDRESS = ("0.0.0.0", "::", "")
_SESSION_MILLISECONDS = 1000  # How soon a closed tab is noticed.
_PAGE_STYLE = {
    "--bokeh-base-font": "system-ui, sans-serif",
    "--bokeh-font-size": "14px",
    "max-width": "1700px",
    "padding": "6px 12px",
}


def laboratory() -> pn.viewable.Viewable:
    """Return a new laboratory, which shares nothing with any other.

    Returns
    -------
    panel.viewable.Viewable
        A notebook displays it, as the last line of a cell.

    Examples
    --------
    >>> from cellsteer.app import laboratory
    >>> lab = laboratory()
    """
    pn.extension(inline=True)
    return _laboratory(WeakSet(), None)


def _laboratory(opened: WeakSet[Page], link: Mapping[str, str] | None) -> pn.viewable.Viewable:
    """Take the query of the tab's address. A notebook's window is not ours, so it gives None."""
    pages: dict[str, Page] = {}
    kinds, query = {kind.title: kind for kind in PAGES}, dict(link or {})
    first = query.pop("page", "").capitalize()
    tabs = pn.widgets.RadioButtonGroup(
        label="Page", options=list(kinds), color="primary", variant="outline"
    )
    body = pn.Column(sizing_mode="stretch_width")
    window = Window(margin=0)

    def note_address() -> None:
        unsaved = not all(page.address()[1] for page in pages.values())
        window.param.update(query=pages[tabs.value].address()[0], unsaved=unsaved)

    def turn_to(title: str) -> None:
        for page in pages.values():
            page.pause()
        if title not in pages:
            pages[title] = kinds[title]()
            pages[title].on_change = note_address
            opened.add(pages[title])
        body[:] = [pages[title].view()]
        note_address()

    def close(_: object) -> None:
        for page in pages.values():
            page.close()

    tabs.value = first if first in kinds else tabs.value
    tabs.param.watch(lambda event: turn_to(event.new), "value")
    turn_to(tabs.value)
    if query:
        pages[tabs.value].follow(query)
        note_address()
        pn.state.onload(pages[tabs.value].begin)
    if pn.state.curdoc and pn.state.curdoc.session_context:
        pn.state.on_session_destroyed(close)
    name = pn.pane.HTML("<h1 style='margin: 0; font-size: 24px'>cellsteer</h1>")
    head = pn.FlexBox(name, tabs, sizing_mode="stretch_width")
    parts = [head, body] if link is None else [window, head, body]
    return pn.Column(*parts, sizing_mode="stretch_width", styles=_PAGE_STYLE)


def _link() -> dict[str, str]:
    return {
        name: texts[-1].decode(errors="replace") for name, texts in pn.state.session_args.items()
    }


class _Socket(pn.io.server.WSHandler):
    def check_origin(self, origin: str) -> bool:
        """Bokeh's own check honours BOKEH_ALLOW_WS_ORIGIN, for a proxy's name."""
        listening = self.settings["listening_on"]
        return is_our_page(origin, self.request.host, listening) or super().check_origin(origin)

    def open(self, *args: Any, **kwargs: Any) -> Any:
        """By default TCP holds every second frame back, and the two are then painted as one."""
        self.set_nodelay(True)
        return super().open(*args, **kwargs)  # type: ignore[no-untyped-call]


def serve(
    *,
    host: str = "127.0.0.1",
    port: int = 5006,
    show: bool = True,
    announce: Callable[[str], object] = print,
) -> None:
    """Serve a laboratory to each tab of a browser, until Ctrl-C.

    Parameters
    ----------
    host : str, default "127.0.0.1"
        The address to listen on. There is no login.
    port : int, default 5006
        0 takes any that is free.
    show : bool, default True
        Whether to open a browser.
    announce : callable, default print
        Called with the laboratory's address.

    Examples
    --------
    >>> from cellsteer.app import serve
    >>> serve(port=0)  # doctest: +SKIP
    """
    opened: WeakSet[Page] = WeakSet()
    per_app_patterns.insert(0, ("/ws", _Socket))
    try:
        server = pn.io.server.get_server(
            lambda: _laboratory(opened, _link()),
            location=False,
            address=host,
            port=port,
            listening_on=host,
            title="cellsteer",
            websocket_max_message_size=2 * MAX_UPLOAD_BYTES,
            check_unused_sessions_milliseconds=_SESSION_MILLISECONDS,
        )
    except OSError as error:
        fix = (
            "choose another --port"
            if error.errno == errno.EADDRINUSE
            else "check --host and --port"
        )
        raise InputError(f"cannot listen on {host}:{port} ({error.strerror}); {fix}") from error
    name = "localhost" if host in _EVERY_ADDRESS else f"[{host}]" if ":" in host else host
    address = f"http://{name}:{server.port}/"
    announce(address)
    if show:
        view(address)
    try:
        server.run_until_shutdown()
    finally:
        for page in opened:  # Python waits for their threads before it exits.
            page.close()


def is_our_page(origin: str, asked: str, listening: str) -> bool:
    """Say whether a page came from the very address that it now `asked`, on whatever port.

    A tunnel or a container may change the port. The host must be a number or a name of this
    machine, since another site can point a name of its own here.
    """
    with suppress(ValueError):
        page = urlsplit(origin.lower())
        ours = ("localhost", listening.lower(), socket.gethostname().lower())
        if page.hostname and page.netloc == asked.lower():
            return page.hostname in ours or bool(ipaddress.ip_address(page.hostname))
    return False
