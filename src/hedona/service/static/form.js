import { byId } from "./dom.js";
import { Entry } from "./entry.js";
import { Fold } from "./fold.js";

// No header of a model starts with @.
const AS_OF = "@as_of";
const VALUATION_DATE = { name: AS_OF, label: "Valuation date", role: "as_of", kind: "date" };
const PAIR_OF_ANGLES = /^(-?\d+\.\d+)\s*[,; ]\s*(-?\d+\.\d+)$/;

/** The form's fields, made from the model's columns. `onChange` gets the control of each finished entry. */
export class HomeForm {
  constructor(model, onChange) {
    const fields = new Map([...model.fields, VALUATION_DATE].map((field) => [field.name, field]));
    const sections = { ...model.form, dates: [...model.form.dates, ...(model.period ? [AS_OF] : [])] };
    this.entries = new Map();
    for (const [section, names] of Object.entries(sections)) {
      for (const name of names) this.add(fields.get(name), byId(`${section}-facts`), onChange);
      byId(section).hidden = !names.length;
    }
    const folded = sections.more.map((name) => this.entries.get(name));
    this.fold = new Fold(folded, [...this.entries.values()].filter((entry) => !folded.includes(entry)));
    this.record = null;
  }

  add(field, parent, onChange) {
    const shown = field.role === "prior_date" ? { ...field, kind: "date" } : field;
    const entry = new Entry(shown, `field-${this.entries.size}`);
    this.entries.set(field.name, entry);
    parent.append(entry.box);
    const commit = () => {
      if (!entry.commit()) return;
      // Online maps copy both angles as one text.
      const angles = field.role === "latitude" && PAIR_OF_ANGLES.exec(entry.text);
      if (angles) this.position = angles.slice(1).map(Number);
      entry.annotate();
      this.fold.count();
      onChange(entry.control);
    };
    entry.control.addEventListener("change", commit);
    // A date whose year was left at two digits still counts.
    entry.control.addEventListener("blur", () => entry.control.validity.rangeUnderflow && commit());
  }

  withRole(role) {
    return [...this.entries.values()].find((entry) => entry.field.role === role);
  }

  /** Show a known home's record, or none, with the visitor's own `edits` over it. */
  fill(record, edits = new Map()) {
    this.record = record;
    const texts = new Map([...this.recorded, ...edits]);
    for (const [name, entry] of this.entries) {
      entry.text = texts.get(name) ?? "";
      entry.annotate();
    }
    this.fold.count();
  }

  get recorded() {
    return new Map(Object.entries(this.record?.home ?? {}));
  }

  get texts() {
    return new Map([...this.entries].map(([name, entry]) => [name, entry.text]));
  }

  /** The entries that differ from the record, which without one are all that are filled. */
  get edits() {
    const { recorded } = this;
    return new Map([...this.texts].filter(([name, text]) => text !== (recorded.get(name) ?? "")));
  }

  /** A record's id goes with it, and so do its blanks, which may mean "none". An emptied entry is not known. */
  get order() {
    const home = this.recorded;
    for (const [name, text] of this.edits) {
      if (text) home.set(name, text);
      else home.delete(name);
    }
    const asOf = home.get(AS_OF);
    home.delete(AS_OF);
    return { homes: [Object.fromEntries(home)], as_of: asOf };
  }

  get position() {
    const both = this.withRole("position")?.text.split(",");
    const angles = both ?? [this.withRole("latitude")?.text, this.withRole("longitude")?.text];
    const [latitude, longitude] = angles.map((angle) => (angle?.trim() ? Number(angle.replace(",", ".")) : NaN));
    return Math.abs(latitude) <= 85 && Math.abs(longitude) <= 180 ? [latitude, longitude] : null;
  }

  set position(angles) {
    const [latitude, longitude] = angles.map((angle) => angle.toFixed(5));
    for (const [role, text] of Object.entries({ latitude, longitude, position: `${latitude}, ${longitude}` })) {
      const entry = this.withRole(role);
      if (entry) entry.text = text;
    }
  }

  /** Say under each blank field what the value assumes. The field itself stays blank: a guess is no fact. */
  annotate({ inferred = [], recorded = [] } = {}) {
    for (const entry of this.entries.values()) entry.annotate();
    const note = (facts, words, style) => {
      for (const { source, text } of facts) this.entries.get(source)?.annotate(`${words}: ${text}`, style);
    };
    note(inferred, "Inferred", "inferred");
    note(recorded, "On record", "recorded");
  }

  /** Mark the fields that the problems name, and return the problems in the form's own words. */
  mark(problems) {
    this.annotate();
    const sentences = problems.map(({ loc, msg }) => {
      const name = loc.at(-1);
      const entry = this.entries.get(name === "as_of" ? AS_OF : name);
      if (!entry) return msg;
      const { example } = entry.field;
      entry.annotate(example ? `Write it like ${example}` : "Check this", "problem");
      entry.box.closest("details")?.setAttribute("open", "");
      return msg.replace(`'${name}'`, () => entry.field.label);
    });
    return sentences.join(" ");
  }
}
