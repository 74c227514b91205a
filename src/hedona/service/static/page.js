import { Refusal, ask, explain, useToken } from "./api.js";
import { byId, element } from "./dom.js";
import { HomeForm } from "./form.js";
import { SalesMap } from "./map.js";
import { Pictures } from "./pictures.js";
import { Result } from "./result.js";

const PAUSE_MS = 200;

class Page {
  constructor(model, places) {
    this.limits = model.limits;
    this.form = new HomeForm(model);
    this.result = new Result(model);
    this.pictures = new Pictures(model.pictures, () => this.changed());
    this.turn = 0;
    this.describe(model);
    if (places.dots.length) this.addMap(model, places);
    const on = (id, name, act) => byId(id).addEventListener(name, act);
    on("home", "submit", (event) => {
      event.preventDefault();
      this.value(true);
    });
    on("home", "change", () => this.changed());
    on("home", "reset", () => this.clear());
    on("typical", "click", () => {
      this.form.fillTypical();
      this.changed();
    });
    on("many", "submit", (event) => {
      event.preventDefault();
      this.valueSheet(byId("sheet").files[0]);
    });
  }

  describe({ accuracy, period, fields }) {
    const sales = `${accuracy.sales.toLocaleString("en")} recorded prices${period ? `, ${period}` : ""}`;
    byId("about").textContent = `From ${sales}. Median error on unseen homes: ${(100 * accuracy.mdape).toFixed(1)}%.`;
    const names = fields.filter((field) => field.kind !== "unread").map((field) => field.name);
    byId("columns").textContent = `A row a home, under these headings: ${names.join(", ")}.`;
  }

  addMap({ tiles }, places) {
    byId("map-frame").hidden = false;
    byId("credit").textContent = tiles?.credit ?? "";
    this.map = new SalesMap(byId("map"), places, tiles?.address, (position) => {
      this.form.position = position;
      this.changed();
    });
    byId("zoom-in").addEventListener("click", () => this.map.zoomBy(1));
    byId("zoom-out").addEventListener("click", () => this.map.zoomBy(-1));
  }

  /** Once there is a value, every change values the home again. */
  changed() {
    this.map?.placePin(this.form.position);
    clearTimeout(this.timer);
    if (this.isLive) this.timer = setTimeout(() => this.value(false), PAUSE_MS);
  }

  clear() {
    clearTimeout(this.timer);
    this.turn++;
    this.isLive = false;
    this.result.last = null;
    this.result.hide();
    this.pictures.clear();
    this.map?.showComparables([], false);
    this.map?.placePin(null);
    this.settle([]);
  }

  settle(problems) {
    byId("problem").textContent = this.form.mark(problems);
    byId("result").ariaBusy = byId("submit").ariaBusy = "false";
  }

  /** A browser that is cut off while sending cannot read the service's own refusal. */
  checkSize(files) {
    if (files.reduce((sum, file) => sum + file.size, 0) < this.limits.upload_bytes) return;
    throw new Refusal(413, [{ loc: [], msg: `Files may add up to ${this.limits.upload_bytes >> 20} MB at most.` }]);
  }

  async value(wasAsked) {
    clearTimeout(this.timer);
    this.isLive = true;
    const [turn, files] = [++this.turn, this.pictures.files];
    const asked = { shown: this.form.shown, pictures: files.map(([kind, file]) => kind + file.name + file.size).join() };
    byId("result").ariaBusy = byId("submit").ariaBusy = "true";
    try {
      this.checkSize(files.map(([, file]) => file));
      const [found] = (await (await explain(this.form.order, files)).json()).explanations;
      if (turn !== this.turn) return;
      if (found.value === null) throw new Refusal(422, [{ loc: [], msg: "Fill in at least one fact about the home." }]);
      this.map?.showComparables(found.comparables, wasAsked);
      this.result.show(found, asked);
      this.settle([]);
      if (wasAsked) this.reveal();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (turn !== this.turn) return;
      this.settle(error.problems);
      this.result.hide(byId("problem").textContent);
    }
  }

  reveal() {
    byId("result").focus({ preventScroll: true });
    const { top, bottom } = byId("verdict").getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) byId("result").scrollIntoView();
  }

  async valueSheet(file) {
    const status = Object.assign(byId("sheet-status"), { className: "", textContent: "Valuing…" });
    const form = new FormData();
    form.append("file", file);
    try {
      this.checkSize([file]);
      const href = URL.createObjectURL(await (await ask("v1/table", form)).blob());
      const download = `${file.name.replace(/\.\w+$/, "")}-valued.xlsx`;
      const link = element("a", { href, download }, download);
      status.replaceChildren("Saved as ", link);
      link.click();
    } catch (error) {
      Object.assign(status, { className: "problem", textContent: error.message });
    }
  }
}

async function open() {
  const [model, places] = await Promise.all(["v1/model", "v1/map"].map(async (path) => (await ask(path)).json()));
  byId("unlock").hidden = true;
  document.querySelector("main").hidden = false;
  return new Page(model, places);
}

byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  useToken(byId("token").value.trim());
  open().catch((error) => {
    byId("unlock-problem").textContent = error.status === 401 ? "That is not this service's token." : error.message;
  });
});

try {
  if ((await (await ask("healthz")).json()).needs_token) {
    byId("unlock").hidden = false;
    byId("token").focus();
  } else await open();
} catch (error) {
  byId("about").textContent = error.message;
}
