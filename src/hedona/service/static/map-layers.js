import { element } from "./dom.js";

const { L } = globalThis;
const MOST_ZOOM = 19;
const MANY_DOTS = 3000;
const STREET_ZOOM = 14;
// The room that a district's name is given, in pixels.
const [LETTER_WIDTH, LABEL_HEIGHT] = [7, 22];

/** Streets from a tile server. Only the tiles in view are asked for, once the view has come to rest. */
export function addStreets(map, { address, credits }) {
  const Streets = L.TileLayer.extend({
    getTileUrl: (tile) => address.replace(/\{([zxy])\}/g, (_, axis) => tile[axis]),
  });
  const world = [[-85, -180], [85, 180]];
  new Streets("", { maxZoom: MOST_ZOOM, noWrap: true, bounds: world, updateWhenIdle: true, updateWhenZooming: false }).addTo(map);

  // Leaflet's own attribution takes markup, and a credit may be anyone's text.
  const words = credits.map((credit) =>
    credit.address ? element("a", { href: credit.address, target: "_blank", rel: "noopener" }, credit.words) : element("span", {}, credit.words),
  );
  const box = element("div", { id: "credit", className: "leaflet-control-attribution" }, ...words);
  L.DomEvent.disableClickPropagation(box);
  Object.assign(L.control({ position: "bottomright" }), { onAdd: () => box }).addTo(map);
}

/** The sales as dots. They are drawn on canvas tiles, since thousands of markers would make the map crawl. */
export function addDots(map, positions) {
  const points = positions.map((position) => map.project(position, 0));
  const Dots = L.GridLayer.extend({
    createTile({ x, y, z }) {
      const size = this.getTileSize().x;
      const canvas = element("canvas", { width: size * devicePixelRatio, height: size * devicePixelRatio });
      const pen = Object.assign(canvas.getContext("2d"), { fillStyle: "#3d79a670" });
      pen.scale(devicePixelRatio, devicePixelRatio);
      const side = z >= STREET_ZOOM ? 4 : points.length > MANY_DOTS ? 2 : 3;
      for (const point of points) {
        const [left, top] = [point.x * 2 ** z - x * size - side / 2, point.y * 2 ** z - y * size - side / 2];
        if (left > -side && left < size && top > -side && top < size) pen.fillRect(left, top, side, side);
      }
      return canvas;
    },
  });
  new Dots({ maxZoom: MOST_ZOOM, zIndex: 2 }).addTo(map);
}

/** Districts' names, the largest district first, but for those that would cover another. */
export function addLabels(map, labels) {
  const group = L.layerGroup().addTo(map);
  const place = () => {
    const taken = [];
    group.clearLayers();
    for (const { name, at } of labels) {
      const [point, width] = [map.project(at), name.length * LETTER_WIDTH + 12];
      const covers = (other) =>
        Math.abs(other.point.x - point.x) < (other.width + width) / 2 && Math.abs(other.point.y - point.y) < LABEL_HEIGHT;
      if (taken.some(covers)) continue;
      taken.push({ point, width });
      const icon = L.divIcon({ className: "district", html: element("span", {}, name), iconSize: [width, LABEL_HEIGHT] });
      L.marker(at, { icon, interactive: false, keyboard: false, zIndexOffset: -1000 }).addTo(group);
    }
  };
  map.on("zoomend", place);
  place();
}
