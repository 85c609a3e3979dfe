"""The pages together, and the server."""

import errno
import socket
from collections.abc import Callable
from typing import Any
from weakref import WeakSet

import panel as pn
from bokeh.server.urls import per_app_patterns
from bokeh.settings import settings
from bokeh.util.browser import view

from cellsteer.app.evolve import Evolve
from cellsteer.app.page import Page
from cellsteer.app.rover import RoverPage
from cellsteer.app.simulate import Simulate
from cellsteer.app.steer import Steer
from cellsteer.app.upload import MAX_UPLOAD_BYTES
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
    return _laboratory(WeakSet())


def _laboratory(opened: WeakSet[Page]) -> pn.viewable.Viewable:
    pages: dict[str, Page] = {}
    kinds = {kind.title: kind for kind in PAGES}
    tabs = pn.widgets.RadioButtonGroup(
        label="Page", options=list(kinds), color="primary", variant="outline"
    )
    body = pn.Column(sizing_mode="stretch_width")

    def turn_to(title: str) -> None:
        for page in pages.values():
            page.pause()
        if title not in pages:
            pages[title] = kinds[title]()
            opened.add(pages[title])
        body[:] = [pages[title].view()]

    def close(_: object) -> None:
        for page in pages.values():
            page.close()

    tabs.param.watch(lambda event: turn_to(event.new), "value")
    turn_to(tabs.value)
    if pn.state.curdoc and pn.state.curdoc.session_context:
        pn.state.on_session_destroyed(close)
    name = pn.pane.HTML("<h1 style='margin: 0; font-size: 24px'>cellsteer</h1>")
    return pn.Column(pn.Row(name, tabs), body, sizing_mode="stretch_width", styles=_PAGE_STYLE)


class _PromptSocket(pn.io.server.WSHandler):
    """By default TCP holds every second frame back, and the two are then painted as one."""

    def open(self, *args: Any, **kwargs: Any) -> Any:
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
    per_app_patterns.insert(0, ("/ws", _PromptSocket))
    try:
        server = pn.io.server.get_server(
            lambda: _laboratory(opened),
            address=host,
            port=port,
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
    allowed = origins(host, server.port or port)
    settings.allowed_ws_origin.set_value(allowed)
    address = f"http://{allowed[0]}/"
    announce(address)
    if show:
        view(address)
    try:
        server.run_until_shutdown()
    finally:
        for page in opened:  # Python waits for their threads before it exits.
            page.close()


def origins(host: str, port: int) -> list[str]:
    """Return the addresses whose pages may connect, so that other sites cannot. Ours is first."""
    names = ["localhost", "127.0.0.1"]
    names = [*names, socket.gethostname()] if host in _EVERY_ADDRESS else [host, *names]
    names = [f"[{name}]" if ":" in name else name.lower() for name in names]
    return [name if port == 80 else f"{name}:{port}" for name in names]
