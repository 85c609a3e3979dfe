// The board's tools, canvas and cursor. `board.py` puts the other `board_*.js` files before this one.

const REST_OF_PAGE = 225; // CSS pixels above and below the canvas.
const KEYS = "Arrows move the cursor, plus and minus zoom, and 0 shows the whole board.";

export function render({ model, el }) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const canvas = make("canvas", { tabIndex: 0, role: "application", ariaLabel: model.description });
  canvas.ariaDescription = model.drawable ? `${KEYS} Space draws.` : KEYS;
  const [tools, pane, mark] = ["tools", "window", "cursor"].map((className) => make("div", { className }));
  const place = make("span", { className: "place", ariaLive: "polite" });
  const [view, picture] = [new View(), new Picture()];
  let [room, chosen, cursor, due] = [0, null, null, false];

  const board = {
    tool: () => (model.drawable ? chosen : "Move"),
    draw: (cells) => model.drawable && model.send_msg({ cells }),
    pan([down, across]) {
      view.moveTo(view.y - down, view.x - across);
      paintSoon();
    },
    zoom(factor, point) {
      if (view.cell) view.zoomBy(factor, point);
      paintSoon();
    },
    point(point) {
      cursor = point && view.placeOf(point).map(Math.floor);
      showCursor();
    },
    // Moves the cursor, which starts in the middle of the view, and returns its cell.
    walk([down, across]) {
      if (!cursor || !view.shows(cursor)) board.point([view.height / 2, view.width / 2]);
      cursor = [clamp(cursor[0] + down, 0, view.rows - 1), clamp(cursor[1] + across, 0, view.columns - 1)];
      view.reveal(cursor);
      paintSoon();
      return cursor;
    },
  };

  function button(textContent, title, onclick, more) {
    return tools.appendChild(make("button", { textContent, title, onclick, ...more }));
  }

  function toggle(name, title, more) {
    function choose() {
      chosen = chosen === name ? null : name;
      showTools();
    }
    return button(name, title, choose, { hidden: !model.drawable, ...more });
  }

  button("+", "Zoom in, or Ctrl and the wheel", () => board.zoom(ZOOM_STEP), { ariaLabel: "Zoom in" });
  button("−", "Zoom out", () => board.zoom(1 / ZOOM_STEP), { ariaLabel: "Zoom out" });
  button("Fit", "Show the whole board", () => board.zoom(0));
  const toggles = [
    toggle("Move", "A drag moves the board, as one with the right button always does"),
    toggle("Draw", "A finger draws in any direction, and does not scroll", { className: "for-fingers" }),
  ];
  button("Clear", "Empty the board", () => model.send_msg({ clear: true }), { hidden: !model.clearable });
  tools.append(place);
  pane.append(canvas, mark);
  el.append(tools, pane);

  function showTools() {
    for (const each of toggles) each.ariaPressed = each.textContent === chosen;
    const moving = board.tool() === "Move";
    canvas.style.cursor = moving ? "grab" : "crosshair";
    canvas.style.touchAction = chosen === "Draw" || (moving && view.zoom > 1) ? "none" : "pan-y";
  }

  function showCursor() {
    mark.hidden = !cursor || !view.shows(cursor);
    const text = mark.hidden ? "" : `row ${cursor[0]}\ncolumn ${cursor[1]}`;
    if (place.textContent !== text) place.textContent = text;
    if (mark.hidden) return;
    const [top, left, side] = [...view.pointOf(cursor), view.cell].map((n) => `${n / devicePixelRatio}px`);
    Object.assign(mark.style, { top, left, width: side, height: side });
  }

  function paint() {
    due = false;
    const { frame } = model;
    if (!frame.rows || !room) return;
    const sides = [Math.max(1, room - 2), Math.max(320, innerHeight - REST_OF_PAGE)];
    const isNew = frame !== picture.frame;
    view.arrange(frame, ...sides.map((side) => Math.floor(side * devicePixelRatio)));
    picture.paint(canvas, frame, view);
    showCursor();
    showTools();
    if (!isNew) return;
    canvas.dataset.frame = frame.serial;
    model.send_msg({ shown: frame.serial });
  }

  function paintSoon() {
    if (!due) requestAnimationFrame(paint);
    due = true;
  }

  hearPointers(canvas, view, board);
  hearKeys(canvas, view, board);
  model.on("frame", paint);
  const observer = new ResizeObserver(([{ contentRect }]) => {
    room = contentRect.width;
    paintSoon();
  });
  observer.observe(el);
  model.on("remove", () => observer.disconnect());
}
