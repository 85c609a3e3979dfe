"""A live laboratory, for the browser and the notebook. It needs the extra `app`."""

from cellsteer.base.extras import require_extra

require_extra("panel", "app")

from cellsteer.app.shell import laboratory, serve  # noqa: E402

__all__ = ["laboratory", "serve"]
