// Which part of a grid is in view. Lengths are in the canvas's pixels, and points are [y, x].

const LARGEST_CELL = 64; // CSS pixels, unless the whole grid fits at nearly that size.

const clamp = (number, low, high) => Math.max(low, Math.min(number, high));

class View {
  zoom = 1;
  x = 0;
  y = 0;

  // A grid of another shape is shown whole.
  arrange({ rows, columns }, roomAcross, roomDown) {
    if (rows !== this.rows || columns !== this.columns) this.zoom = 1;
    Object.assign(this, { rows, columns, roomAcross, roomDown });
    const most = Math.min(roomAcross / columns, roomDown / rows);
    const whole = Math.floor(most); // Whole pixels for each cell leave no moiré.
    this.fitted = whole > 0.75 * most ? whole : most;
    this.deepest = Math.max(2, (LARGEST_CELL * devicePixelRatio) / this.fitted);
    this.zoomBy(1, [0, 0]);
  }

  // What lies at the point stays there.
  zoomBy(factor, point = [this.height / 2, this.width / 2]) {
    const [row, column] = this.cell ? this.placeOf(point) : [0, 0];
    this.zoom = clamp(this.zoom * factor, 1, this.deepest);
    const cell = this.fitted * this.zoom;
    this.cell = this.zoom > 1 && cell > 4 ? Math.round(cell) : cell;
    // The canvas keeps its size, so that the page stays still, unless the grid is a narrow strip.
    const length = (cells, room) =>
      Math.max(1, Math.round(clamp(room / 2, cells * this.fitted, cells * this.cell)));
    this.width = length(this.columns, this.roomAcross);
    this.height = length(this.rows, this.roomDown);
    this.moveTo(row * this.cell - point[0], column * this.cell - point[1]);
  }

  moveTo(y, x) {
    this.y = Math.round(clamp(y, 0, this.rows * this.cell - this.height));
    this.x = Math.round(clamp(x, 0, this.columns * this.cell - this.width));
  }

  reveal([row, column]) {
    const near = (now, at, length) => clamp(now, (at + 1) * this.cell - length, at * this.cell);
    this.moveTo(near(this.y, row, this.height), near(this.x, column, this.width));
  }

  placeOf([y, x]) {
    return [(y + this.y) / this.cell, (x + this.x) / this.cell];
  }

  pointOf([row, column]) {
    return [row * this.cell - this.y, column * this.cell - this.x];
  }

  // The top, left, bottom and right of the cells in view. The last two are one past the end.
  get span() {
    const [bottom, right] = this.placeOf([this.height, this.width]).map(Math.ceil);
    const corner = this.placeOf([0, 0]).map(Math.floor);
    return [...corner, Math.min(bottom, this.rows), Math.min(right, this.columns)];
  }

  shows([row, column]) {
    const [top, left, bottom, right] = this.span;
    return top <= row && row < bottom && left <= column && column < right;
  }

  // The cells in view on a line between two points, each once.
  cellsBetween(start, end) {
    const [from, to] = [this.placeOf(start), this.placeOf(end)];
    const hops = Math.max(1, Math.ceil(Math.hypot(to[0] - from[0], to[1] - from[1])));
    return Array.from({ length: hops + 1 }, (_, hop) =>
      from.map((place, axis) => Math.floor(place + ((to[axis] - place) * hop) / hops)),
    ).filter((cell, at, all) => this.shows(cell) && `${cell}` !== `${all[at - 1]}`);
  }
}
