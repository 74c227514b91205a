import { byId, element } from "./dom.js";

const HIDDEN_ROLES = ["id", "date", "year", "month", "day"];
const PLACE_ROLES = ["latitude", "longitude", "position", "postcode", "district"];
const LONGEST_MENU = 40;

function control(field, id) {
  const option = (text, value = text) => element("option", { value }, text);
  if (field.kind === "yes_no") return [element("select", { id }, option(""), option("Yes", "1"), option("No", "0"))];
  if (field.kind === "text") return [element("textarea", { id, rows: 3 })];
  const input = element("input", { id, autocomplete: "off", type: field.kind === "date" ? "date" : "text" });
  if (field.kind === "choice") {
    const options = field.choices.map((choice) => option(choice));
    if (field.role === "certificate" || (options.length <= LONGEST_MENU && field.role !== "postcode")) {
      return [element("select", { id }, option(""), ...options)];
    }
    input.setAttribute("list", `${id}-choices`);
    return [input, element("datalist", { id: `${id}-choices` }, ...options)];
  }
  if (field.low !== null && field.low !== undefined) {
    input.placeholder = `${field.low} to ${field.high}`;
    // A phone's number pad has no minus sign.
    if (field.low >= 0) input.inputMode = "decimal";
  }
  return [input];
}

/** The form's fields, made from the model's columns. */
export class HomeForm {
  constructor(model) {
    const fields = model.fields.filter((field) => field.kind !== "unread" && !HIDDEN_ROLES.includes(field.role));
    if (model.period) fields.push({ label: "Valuation date", role: "as_of", kind: "date" });
    fields.sort((one, other) => (one.kind === "text") - (other.kind === "text"));
    this.entries = fields.map((field, place) => {
      const [input, ...extras] = control(field, `field-${place}`);
      const words = field.unit && !field.label.includes(field.unit) ? `${field.label} (${field.unit})` : field.label;
      const box = element("div", { className: field.kind === "text" ? "long" : "" });
      box.append(element("label", { htmlFor: input.id }, words), input, ...extras);
      byId(PLACE_ROLES.includes(field.role) ? "location" : "attributes").append(box);
      return { field, input };
    });
    byId("place").hidden = !byId("location").childElementCount;
  }

  inputFor(role) {
    return this.entries.find(({ field }) => field.role === role)?.input;
  }

  get order() {
    const filled = this.entries.filter(({ field, input }) => field.role !== "as_of" && input.value.trim());
    const home = Object.fromEntries(filled.map(({ field, input }) => [field.name, input.value]));
    return { homes: [home], as_of: this.inputFor("as_of")?.value || null };
  }

  /** What each field shows, by its label, for telling what changed. */
  get shown() {
    const words = (input) => input.selectedOptions?.[0]?.text ?? input.value;
    return this.entries.map(({ field, input }) => ({ field, words: words(input) }));
  }

  get position() {
    const both = this.inputFor("position")?.value.split(",");
    const angles = both ?? [this.inputFor("latitude")?.value, this.inputFor("longitude")?.value];
    const [latitude, longitude] = angles.map((angle) => (angle?.trim() ? Number(angle) : NaN));
    return Math.abs(latitude) <= 85 && Math.abs(longitude) <= 180 ? [latitude, longitude] : null;
  }

  set position(angles) {
    const [latitude, longitude] = angles.map((angle) => angle.toFixed(5));
    for (const [role, value] of Object.entries({ latitude, longitude, position: `${latitude}, ${longitude}` })) {
      if (this.inputFor(role)) this.inputFor(role).value = value;
    }
  }

  /** The place is left to the visitor: the commonest postcode would contradict their pin. */
  fillTypical() {
    for (const { field, input } of this.entries) {
      if (!input.value && !PLACE_ROLES.includes(field.role)) input.value = field.typical ?? "";
    }
  }

  /** Mark the fields that the problems name, and return the problems in the form's own words. */
  mark(problems) {
    for (const { input } of this.entries) input.removeAttribute("aria-invalid");
    const sentences = problems.map(({ loc, msg }) => {
      const entry = this.entries.find(({ field }) => (field.name ?? field.role) === loc.at(-1));
      entry?.input.setAttribute("aria-invalid", "true");
      return entry ? msg.replace(`'${loc.at(-1)}'`, () => entry.field.label) : msg;
    });
    return sentences.join(" ");
  }
}
