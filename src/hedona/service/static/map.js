const TILE = 256;
const EQUATOR_M = 40075016.686;
const [LEAST_ZOOM, MOST_ZOOM] = [2, 19];
const MOST_TILES_KEPT = 300;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** Web Mercator, with the world as a square of side 1. */
function project([latitude, longitude]) {
  return [longitude / 360 + 0.5, 0.5 - Math.asinh(Math.tan((latitude * Math.PI) / 180)) / (2 * Math.PI)];
}

function unproject([x, y]) {
  return [(Math.atan(Math.sinh((0.5 - y) * 2 * Math.PI)) * 180) / Math.PI, (x - Math.floor(x) - 0.5) * 360];
}

/** The sales as dots, over tiles only if the service was given a tile server. */
export class SalesMap {
  constructor(canvas, { dots, labels }, tileAddress, onPick) {
    Object.assign(this, { canvas, tileAddress, onPick, pin: null, comparables: [], tiles: new Map() });
    this.dots = dots.map(project);
    this.labels = labels.map(({ name, at }) => ({ name, at: project(at) }));
    const [across, down] = [0, 1].map((axis) => Float64Array.from(this.dots, (dot) => dot[axis]).sort());
    const ends = (sorted) => [0.005, 0.995].map((share) => sorted[Math.floor(share * sorted.length)]);
    const [[left, right], [top, bottom]] = [ends(across), ends(down)];
    this.frame([[left, top], [right, bottom]], 10);
    this.listen();
    new ResizeObserver(() => this.draw()).observe(canvas);
  }

  get scale() {
    return TILE * 2 ** this.zoom;
  }

  get size() {
    return [this.canvas.clientWidth, this.canvas.clientHeight];
  }

  toScreen(point, size = this.size) {
    return point.map((along, axis) => (along - this.centre[axis]) * this.scale + size[axis] / 2);
  }

  fromScreen(pixel) {
    return pixel.map((along, axis) => (along - this.size[axis] / 2) / this.scale + this.centre[axis]);
  }

  frame(points, margin) {
    const ends = [0, 1].map((axis) => [Math.min, Math.max].map((end) => end(...points.map((point) => point[axis]))));
    const fits = ends.map(([low, high], axis) => Math.log2((this.size[axis] - 2 * margin) / (high - low) / TILE));
    this.centre = ends.map(([low, high]) => (low + high) / 2);
    this.zoom = Math.max(LEAST_ZOOM, Math.min(17, ...fits));
  }

  zoomBy(steps, around = this.pin && this.isInView(this.pin) ? this.pin : this.centre) {
    const before = this.scale;
    this.zoom = Math.max(LEAST_ZOOM, Math.min(MOST_ZOOM, this.zoom + steps));
    this.centre = around.map((along, axis) => along + ((this.centre[axis] - along) * before) / this.scale);
    this.draw();
  }

  isInView(point) {
    return this.toScreen(point).every((along, axis) => along > 10 && along < this.size[axis] - 10);
  }

  placePin(position) {
    this.pin = position && project(position);
    if (this.pin && !this.isInView(this.pin)) this.centre = this.pin;
    this.draw();
  }

  /** With `closer`, the view moves in on the home and its comparables. */
  showComparables(comparables, closer) {
    this.comparables = comparables.map((sale) => (sale.latitude === null ? null : project([sale.latitude, sale.longitude])));
    if (closer && this.pin) this.frame([this.pin, ...this.comparables.filter(Boolean)], 50);
    this.draw();
  }

  listen() {
    const { canvas } = this;
    const under = (event) => this.fromScreen([event.offsetX, event.offsetY]);
    let grip = null;
    canvas.addEventListener("pointerdown", (event) => {
      grip = event.isPrimary ? { point: under(event), x: event.clientX, y: event.clientY, dragged: false } : null;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener("pointermove", (event) => {
      if (!grip || !(grip.dragged ||= Math.hypot(event.clientX - grip.x, event.clientY - grip.y) > 6)) return;
      this.centre = under(event).map((along, axis) => this.centre[axis] + grip.point[axis] - along);
      this.draw();
    });
    canvas.addEventListener("pointerup", (event) => {
      if (grip && !grip.dragged) this.onPick(unproject(under(event)));
      grip = null;
    });
    canvas.addEventListener("pointercancel", () => (grip = null));
    canvas.addEventListener("wheel", (event) => {
      // Until the map is clicked, the wheel scrolls the page.
      if (document.activeElement !== canvas) return;
      event.preventDefault();
      this.zoomBy(-Math.sign(event.deltaY) / 2, under(event));
    });
    canvas.addEventListener("keydown", (event) => {
      const step = ARROWS[event.key];
      if (event.ctrlKey || event.metaKey || event.altKey) return;
      if (step) this.onPick(unproject((this.pin ?? this.centre).map((along, axis) => along + (8 * step[axis]) / this.scale)));
      else if ("+=-".includes(event.key)) this.zoomBy(event.key === "-" ? -1 : 1);
      else return;
      event.preventDefault();
    });
  }

  tile(zoom, x, y) {
    const address = this.tileAddress.replaceAll("{z}", zoom).replaceAll("{x}", x).replaceAll("{y}", y);
    if (!this.tiles.has(address)) {
      if (this.tiles.size >= MOST_TILES_KEPT) this.tiles.delete(this.tiles.keys().next().value);
      this.tiles.set(address, Object.assign(new Image(), { onload: () => this.draw(), src: address }));
    }
    return this.tiles.get(address);
  }

  drawTiles(pen) {
    const zoom = Math.round(this.zoom);
    const count = 2 ** zoom;
    const index = (along) => Math.max(0, Math.min(count - 1, Math.floor(along * count)));
    const [[left, top], [right, bottom]] = [[0, 0], this.size].map((corner) => this.fromScreen(corner).map(index));
    for (let x = left; x <= right; x++) {
      for (let y = top; y <= bottom; y++) {
        const [tile, side] = [this.tile(zoom, x, y), this.scale / count + 0.5];
        if (tile.naturalWidth) pen.drawImage(tile, ...this.toScreen([x / count, y / count]), side, side);
      }
    }
  }

  drawLabels(pen) {
    const taken = [];
    Object.assign(pen, { fillStyle: "#46535f", strokeStyle: "#fff", lineWidth: 3, font: "11px Arial, sans-serif" });
    for (const { name, at } of this.labels) {
      const [[x, y], half] = [this.toScreen(at), pen.measureText(name).width / 2 + 8];
      if (taken.some((other) => Math.abs(other.x - x) < other.half + half && Math.abs(other.y - y) < 22)) continue;
      taken.push({ x, y, half });
      pen.strokeText(name, x, y);
      pen.fillText(name, x, y);
    }
  }

  drawScale(pen) {
    const metresAPixel = (EQUATOR_M * Math.cos((unproject(this.centre)[0] * Math.PI) / 180)) / this.scale;
    const power = 10 ** Math.floor(Math.log10(100 * metresAPixel));
    const metres = power * [5, 2, 1].find((step) => step * power <= 100 * metresAPixel);
    Object.assign(pen, { fillStyle: "#1d2730", textAlign: "left", font: "11px Arial, sans-serif" });
    pen.fillRect(10, this.size[1] - 10, metres / metresAPixel, 2);
    pen.fillText(metres < 1000 ? `${metres} m` : `${metres / 1000} km`, 10, this.size[1] - 19);
  }

  /** A marker that would cover an earlier one steps aside. */
  drawMarkers(pen) {
    const taken = [];
    [this.pin, ...this.comparables].forEach((point, number) => {
      if (!point) return;
      let [x, y] = this.toScreen(point);
      while (taken.some((other) => Math.hypot(other.x - x, other.y - y) < 18)) x += 3;
      taken.push({ x, y });
      this.drawMarker(pen, x, y, number ? "#17354d" : "#c2563f", number || "★");
    });
  }

  drawMarker(pen, x, y, colour, words) {
    Object.assign(pen, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 2, font: "bold 12px Arial, sans-serif" });
    pen.beginPath();
    pen.arc(x, y, 10, 0, 2 * Math.PI);
    pen.fill();
    pen.stroke();
    pen.fillStyle = "#fff";
    pen.fillText(words, x, y + 0.5);
  }

  draw() {
    const { canvas, size } = this;
    [canvas.width, canvas.height] = size.map((side) => side * devicePixelRatio);
    const pen = Object.assign(canvas.getContext("2d"), { textAlign: "center", textBaseline: "middle" });
    pen.scale(devicePixelRatio, devicePixelRatio);
    if (this.tileAddress) this.drawTiles(pen);
    const side = this.zoom > 13 ? 4 : this.dots.length > 3000 ? 2 : 3;
    pen.fillStyle = "#3d79a670";
    for (const dot of this.dots) pen.fillRect(...this.toScreen(dot, size).map((along) => along - side / 2), side, side);
    if (!this.tileAddress) this.drawLabels(pen);
    this.drawMarkers(pen);
    this.drawScale(pen);
  }
}
