import { byId, element } from "./dom.js";
import { addDots, addLabels, addStreets } from "./map-layers.js";

const { L } = globalThis;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ARROW_STEP_PX = 8;
const MARKER_PX = 22;
const CLOSEST_FRAMING = 17;
// Without a pin, the view stays wide enough to place one.
const CLOSEST_UNPLACED = 14;
const STRAY_SHARE = 0.005;

const icon = (className, words) =>
  L.divIcon({ className: `marker ${className}`, html: element("span", {}, words), iconSize: [MARKER_PX, MARKER_PX] });

/** The corners of the box that holds all but a few stray positions. */
function boundsOf(positions) {
  const axes = [0, 1].map((axis) => Float64Array.from(positions, (position) => position[axis]).sort());
  return [STRAY_SHARE, 1 - STRAY_SHARE].map((share) => axes.map((sorted) => sorted[Math.floor(share * sorted.length)]));
}

/** The map of the sales. `onPick` gets the home's new position, and the map itself while keys are moving the pin. */
export class SalesMap {
  constructor({ dots, labels }, tiles, onPick) {
    byId("map-frame").hidden = false;
    this.frame = byId("map");
    // A zoom that is under way would ignore the next view that it is given.
    const settings = { attributionControl: false, keyboard: false, scrollWheelZoom: false, zoomAnimation: false };
    this.map = L.map(this.frame, { ...settings, doubleClickZoom: false, minZoom: 2, zoomSnap: tiles ? 1 : 0.25 });
    this.allSales = boundsOf(dots);
    this.showAll();
    if (tiles) addStreets(this.map, tiles);
    else addLabels(this.map, labels);
    addDots(this.map, dots);
    L.control.scale({ imperial: false }).addTo(this.map);
    this.comparables = L.layerGroup().addTo(this.map);
    this.sales = [];
    this.pin = L.marker([0, 0], { icon: icon("home", "★"), draggable: true, keyboard: false, zIndexOffset: 1000 });
    this.pick = (place, control = null) => onPick([place.lat, place.wrap().lng], control);
    this.map.on("click", (event) => this.pick(event.latlng));
    this.map.on("zoomend", () => this.drawComparables());
    this.pin.on("dragend", () => this.pick(this.pin.getLatLng()));
    this.frame.addEventListener("keydown", (event) => this.press(event));
    this.leaveScrollingToPage();
  }

  /** One finger scrolls the page, and two move the map. The wheel zooms only once the map has been clicked. */
  leaveScrollingToPage() {
    const { dragging, scrollWheelZoom } = this.map;
    const chooseDragging = (event) => (event.pointerType === "touch" ? dragging.disable() : dragging.enable());
    this.frame.parentElement.addEventListener("pointerdown", chooseDragging, { capture: true });
    this.frame.addEventListener("focus", () => scrollWheelZoom.enable());
    this.frame.addEventListener("blur", () => scrollWheelZoom.disable());
    this.frame.addEventListener("mouseleave", () => scrollWheelZoom.disable());
    this.map.on("click", () => scrollWheelZoom.enable());
  }

  get isPlaced() {
    return this.map.hasLayer(this.pin);
  }

  press(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const from = this.isPlaced ? this.pin.getLatLng() : this.map.getCenter();
    const step = ARROWS[event.key];
    if (step) this.pick(this.map.unproject(this.map.project(from).add(L.point(step).multiplyBy(ARROW_STEP_PX))), this.frame);
    else if ("+=-".includes(event.key)) this.map.setZoomAround(from, this.map.getZoom() + (event.key === "-" ? -1 : 1));
    else return;
    event.preventDefault();
  }

  showAll() {
    this.map.fitBounds(this.allSales, { maxZoom: CLOSEST_FRAMING, animate: false });
  }

  placePin(position) {
    if (!position) return void this.pin.remove();
    this.pin.setLatLng(position).addTo(this.map);
    if (!this.map.getBounds().pad(-0.03).contains(position)) this.map.panTo(position, { animate: false });
  }

  /** With `closer`, the view moves in on the home and its comparables. */
  showComparables(sales, closer = false) {
    this.sales = sales.filter((sale) => sale.position);
    const positions = [...(this.isPlaced ? [this.pin.getLatLng()] : []), ...this.sales.map((sale) => sale.position)];
    if (closer && positions.length) {
      const maxZoom = this.isPlaced ? CLOSEST_FRAMING : CLOSEST_UNPLACED;
      this.map.fitBounds(positions, { padding: [40, 40], maxZoom, animate: false });
    }
    this.drawComparables();
  }

  /** A marker that would cover an earlier one steps aside. */
  drawComparables() {
    const taken = this.isPlaced ? [this.map.project(this.pin.getLatLng())] : [];
    this.comparables.clearLayers();
    for (const { number, position } of this.sales) {
      const point = this.map.project(position);
      while (taken.some((other) => other.distanceTo(point) < MARKER_PX - 2)) point.x += 3;
      taken.push(point);
      const marker = { icon: icon("sale", number), interactive: false, keyboard: false };
      L.marker(this.map.unproject(point), marker).addTo(this.comparables);
    }
  }

  reveal() {
    this.frame.scrollIntoView({ block: "center" });
    this.frame.focus({ preventScroll: true });
  }
}
