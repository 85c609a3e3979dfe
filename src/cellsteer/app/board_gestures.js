// Turns what pointers, the wheel and keys do into a board's `draw`, `pan`, `zoom` and `point`.

const SLIP = 10; // CSS pixels that a finger may move in a tap.
const ZOOM_STEP = 2;
const ARROWS = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] };
const ZOOM_KEYS = { "+": ZOOM_STEP, "=": ZOOM_STEP, "-": 1 / ZOOM_STEP, 0: 0 };

const middleOf = (points) => [0, 1].map((axis) => (points[0][axis] + points.at(-1)[axis]) / 2);
const gapOf = (points) => Math.hypot(...points[0].map((end, axis) => end - points.at(-1)[axis]));

function hearPointers(canvas, view, board) {
  const held = new Map(); // Where each pointer that is down was last heard.
  let doing = null; // "draw", "pan", or "wait" while a finger may yet tap, scroll or pinch.
  let drawn = null; // The stroke's last cell.

  function pointOf({ clientY, clientX }) {
    const box = canvas.getBoundingClientRect();
    return [clientY - box.top, clientX - box.left].map((n) => (n * canvas.width) / box.width);
  }

  function stroke(from, to) {
    const cells = view.cellsBetween(from, to).filter((cell) => `${cell}` !== `${drawn}`);
    if (cells.length) board.draw(cells);
    drawn = cells.at(-1) ?? drawn;
  }

  canvas.onpointerdown = (event) => {
    const here = pointOf(event);
    canvas.setPointerCapture(event.pointerId);
    held.set(event.pointerId, here);
    drawn = null;
    const otherButton = event.button !== 0 || event.ctrlKey; // A Mac's right-click has Ctrl.
    if (held.size > 1 || otherButton || board.tool() === "Move") doing = "pan";
    else doing = event.pointerType === "mouse" ? "draw" : "wait";
    if (doing === "draw") stroke(here, here);
    board.point(here);
  };

  canvas.onpointermove = (event) => {
    const [here, last] = [pointOf(event), held.get(event.pointerId)];
    if (last && doing === "wait") {
      const [down, across] = here.map((end, axis) => Math.abs(end - last[axis]) / devicePixelRatio);
      const mayScroll = board.tool() !== "Draw" && down >= across;
      if (mayScroll || Math.hypot(down, across) < SLIP) return;
      doing = "draw";
    }
    if (last) {
      const before = [...held.values()];
      const after = [...held.set(event.pointerId, here).values()];
      if (doing === "draw") stroke(last, here);
      else {
        if (gapOf(before)) board.zoom(gapOf(after) / gapOf(before), middleOf(before));
        board.pan(middleOf(after).map((end, axis) => end - middleOf(before)[axis]));
      }
    }
    board.point(here);
  };

  canvas.onpointerup = ({ pointerId }) => {
    const start = held.get(pointerId);
    if (start && doing === "wait") stroke(start, start);
    held.delete(pointerId);
  };
  canvas.onpointercancel = canvas.onlostpointercapture = ({ pointerId }) => held.delete(pointerId);
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || board.point(null);
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onmousedown = (event) => void (event.button === 1 && event.preventDefault()); // No autoscroll.

  const claimTwoFingers = (event) => held.size > 1 && event.cancelable && event.preventDefault();
  canvas.addEventListener("touchmove", claimTwoFingers, { passive: false });

  // A pinch on a touchpad arrives as the wheel with Ctrl. The wheel alone scrolls the page.
  canvas.onwheel = (event) => {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    board.zoom(Math.exp(-clamp(event.deltaY, -40, 40) / 100), pointOf(event));
  };
}

function hearKeys(canvas, view, board) {
  canvas.onfocus = () => canvas.matches(":focus-visible") && board.walk([0, 0]);
  canvas.onblur = () => board.point(null);
  canvas.onkeydown = (event) => {
    const { key } = event;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (key in ARROWS) board.walk(ARROWS[key].map((way) => way * (event.shiftKey ? 10 : 1)));
    else if (key === " " || key === "Enter") board.draw([board.walk([0, 0])]);
    else if (key in ZOOM_KEYS) {
      const [row, column] = board.walk([0, 0]);
      board.zoom(ZOOM_KEYS[key], view.pointOf([row + 0.5, column + 0.5]));
    } else return;
    event.preventDefault();
  };
}
