import { askJson, bodyOf } from "./api.js";
import { Baseline, changesBetween } from "./changes.js";
import { byId, counted, say } from "./dom.js";
import { Finder, recordOf } from "./finder.js";
import { HomeForm } from "./form.js";
import { fragmentFor, readFragment, remember } from "./link.js";
import { SalesMap } from "./map.js";
import { Pictures } from "./pictures.js";
import { Result } from "./result.js";

const PAUSE_MS = 200;

/** Keeps the form, the map, the result and the page's address in step. */
export class Appraiser {
  constructor(model, places) {
    this.limits = model.limits;
    this.turn = 0;
    this.baseline = new Baseline();
    this.form = new HomeForm(model, (control) => this.changed(control));
    this.pictures = new Pictures(model.pictures, () => this.changed(null));
    this.result = new Result((name) => (this.form.entries.get(name) ?? this.map)?.reveal());
    new Finder(model.find, (record) => {
      this.start(record);
      this.value({ reveal: true });
    });
    if (places.dots.length) {
      this.map = new SalesMap(places, model.tiles, (position, control) => {
        this.form.position = position;
        this.changed(control);
      });
    }
    this.listen();
  }

  listen() {
    byId("home").addEventListener("submit", (event) => {
      event.preventDefault();
      this.baseline.endStep();
      this.value({ reveal: true });
    });
    byId("home").addEventListener("focusout", () => this.baseline.endStep());
    byId("clear").addEventListener("click", () => {
      this.start(null);
      remember("", null, true);
    });
    byId("title").addEventListener("input", () => history.replaceState({ ...history.state, title: byId("title").value }, ""));
    addEventListener("popstate", () => this.followLink());
  }

  /** Begin afresh, with a known home or with none. */
  start(record, edits = new Map(), { pictures = [], title = "" } = {}) {
    clearTimeout(this.timer);
    this.turn++;
    this.isLive = false;
    this.isNewStep = true;
    this.baseline.forget();
    this.form.fill(record, edits);
    this.pictures.all = pictures;
    byId("title").value = title;
    say("record", record && `${record.name}: filled in from the ${record.source}. Change whatever is different now.`);
    say("link-problem", "");
    this.map?.showComparables([]);
    this.map?.placePin(this.form.position);
    if (!this.form.position) this.map?.showAll();
    this.result.hide();
    this.finish();
  }

  /** Show the valuation that the page's address names: on opening, on a reload, and on Back or Forward. */
  async followLink() {
    const { recordKey, edits, pictureCount } = readFragment(location.hash);
    const turn = ++this.turn;
    try {
      const record = recordKey ? await recordOf(recordKey) : null;
      if (turn !== this.turn) return;
      this.start(record, edits, history.state ?? {});
      if (recordKey && !record) return say("link-problem", "This link names a home that the service no longer knows.");
    } catch (error) {
      return say("link-problem", error.message);
    }
    const strange = [...edits.keys()].filter((name) => !this.form.entries.has(name));
    const problems = [
      strange.length && `This link has facts that the model does not use: ${strange.join(", ")}.`,
      pictureCount > this.pictures.all.length && `This link leaves out ${counted(pictureCount, "picture")}, so the value may differ.`,
    ];
    say("link-problem", problems.filter(Boolean).join(" "));
    this.isNewStep = false;
    if (this.form.record || this.form.edits.size) await this.value({ reveal: true });
  }

  /** Once there is a value, every change values the home again. */
  changed(control) {
    if (this.baseline.noteChange(control)) this.isNewStep = true;
    this.map?.placePin(this.form.position);
    clearTimeout(this.timer);
    if (this.isLive) this.timer = setTimeout(() => this.value(), PAUSE_MS);
  }

  async value({ reveal = false } = {}) {
    clearTimeout(this.timer);
    this.isLive = true;
    const { order, texts, edits, record } = this.form;
    const asked = { order, texts, edits, record, pictures: this.pictures.all, against: this.baseline.settled };
    const turn = ++this.turn;
    byId("result").ariaBusy = byId("submit").ariaBusy = "true";
    try {
      const body = bodyOf({ ...order, against: asked.against?.value }, asked.pictures, this.limits);
      const summary = await askJson("v1/summary", body);
      if (turn === this.turn) this.show(summary, asked, reveal);
    } catch (error) {
      if (turn !== this.turn) return;
      const problem = this.form.mark(error.problems ?? [{ loc: [], msg: "The service's answer could not be shown." }]);
      this.result.hide(problem);
      this.map?.showComparables([]);
      this.finish(problem);
      if (!error.problems) throw error;
    }
  }

  show(summary, asked, reveal) {
    const { against, texts, pictures, record } = asked;
    const name = summary.address || record?.name || "";
    this.result.show(summary, name, against ? changesBetween(against, asked, this.form.entries) : "");
    this.form.annotate(summary);
    this.pictures.markLeftOut(pictures, summary.pictures_left_out);
    this.map?.showComparables(summary.comparables, reveal);
    this.shown = { order: asked.order, pictures, name };
    this.baseline.latest = { texts, pictures, value: summary.value, isDoubtful: summary.has_doubtful_entry };
    remember(fragmentFor(record?.key, asked.edits, pictures.length), { pictures, title: byId("title").value }, this.isNewStep);
    this.isNewStep = false;
    this.finish();
    if (reveal) this.result.reveal();
  }

  finish(problem = "") {
    byId("problem").textContent = problem;
    byId("result").ariaBusy = byId("submit").ariaBusy = "false";
  }
}
