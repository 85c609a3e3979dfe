// Paints the part of a frame that is in view: its cells, a grid, shapes and marks.

const SMALLEST_RULED_CELL = 9; // CSS pixels.

function pixelsOf({ rows, columns, bits, data, palette }) {
  const bytes = atob(data);
  const colours = new Uint32Array(new Uint8Array(palette.flat()).buffer);
  const pixels = new Uint32Array(bytes.length * (bits ? 8 : 1));
  for (let at = 0, to = 0; at < bytes.length; at++) {
    const byte = bytes.charCodeAt(at);
    if (!bits) pixels[to++] = colours[byte];
    else for (let bit = 7; bit >= 0; bit--) pixels[to++] = colours[(byte >> bit) & 1];
  }
  return new ImageData(new Uint8ClampedArray(pixels.buffer, 0, 4 * rows * columns), columns);
}

function drawGrid(pen, [top, left, bottom, right], cell) {
  const [y, x, height, width] = [top, left, bottom - top, right - left].map((n) => n * cell);
  pen.fillStyle = "#8890a04d"; // Shows on pale cells and on dark ones.
  for (let row = top + 1; row < bottom; row++) pen.fillRect(x, Math.round(row * cell), width, 1);
  for (let at = left + 1; at < right; at++) pen.fillRect(Math.round(at * cell), y, 1, height);
}

function drawShapes(pen, shapes, cell) {
  pen.save();
  pen.scale(cell, cell);
  pen.lineJoin = "round";
  for (const [path, colour, width] of shapes) {
    pen.fillStyle = pen.strokeStyle = colour;
    pen.lineWidth = width;
    if (width) pen.stroke(new Path2D(path));
    else pen.fill(new Path2D(path));
  }
  pen.restore();
}

function drawMarks(pen, marks, cell) {
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  for (const [row, column, colour, text, size] of marks) {
    const [x, y] = [(column + 0.5) * cell, (row + 0.5) * cell];
    pen.fillStyle = colour;
    if (text) {
      pen.font = `bold ${size * cell}px system-ui, sans-serif`;
      pen.fillText(text, x, y, 0.9 * cell);
      continue;
    }
    const radius = Math.max(0.36 * cell, 4.5 * devicePixelRatio);
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.strokeStyle = "white";
    pen.lineWidth = radius / 4;
    pen.fill();
    pen.stroke();
  }
}

// Setting a canvas's size allocates it afresh, even if the size is the same.
function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

class Picture {
  source = document.createElement("canvas"); // A pixel for each cell.

  paint(canvas, frame, view) {
    if (frame !== this.frame) {
      this.frame = frame;
      resize(this.source, frame.columns, frame.rows);
      this.source.getContext("2d").putImageData(pixelsOf(frame), 0, 0);
    }
    const { cell, width, height, span } = view;
    const [top, left, bottom, right] = span;
    const part = [left, top, right - left, bottom - top];
    canvas.style.width = `${width / devicePixelRatio}px`;
    resize(canvas, width, height);
    const pen = canvas.getContext("2d");
    pen.setTransform(1, 0, 0, 1, -view.x, -view.y);
    pen.imageSmoothingEnabled = cell < 2 && cell !== 1;
    pen.imageSmoothingQuality = cell < 0.5 ? "medium" : "low"; // "low" would skip cells.
    pen.drawImage(this.source, ...part, ...part.map((n) => n * cell));
    if (cell >= SMALLEST_RULED_CELL * devicePixelRatio) drawGrid(pen, span, cell);
    drawShapes(pen, frame.shapes, cell);
    drawMarks(pen, frame.marks, cell);
  }
}
