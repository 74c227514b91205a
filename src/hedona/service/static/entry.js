import { element } from "./dom.js";

const LONGEST_MENU = 40;
const FIRST_DAY = "1800-01-01";

const option = (text, value = text) => element("option", { value }, text);

function isMenu(field) {
  if (field.kind !== "choice" || field.role === "postcode") return field.kind === "yes_no";
  return field.role === "certificate" || field.choices.length <= LONGEST_MENU;
}

function controlFor(field) {
  if (isMenu(field)) {
    const choices = field.kind === "yes_no" ? ["Yes", "No"] : field.choices;
    return element("select", {}, option("Not known", ""), ...choices.map((choice) => option(choice)));
  }
  if (field.kind === "date") return element("input", { type: "date", min: FIRST_DAY });
  const placeholder = field.example ? `e.g. ${field.example}` : "";
  if (field.kind === "text") return element("textarea", { rows: 3, placeholder });
  // A phone's number pad has no minus sign.
  const inputMode = field.kind === "number" && field.low !== null && field.low >= 0 ? "decimal" : "text";
  return element("input", { type: "text", autocomplete: "off", placeholder, inputMode });
}

/** One field of the form. Its `text` is what the visitor has finished entering, and never what is being typed. */
export class Entry {
  #text = "";

  constructor(field, id) {
    this.field = field;
    this.label = field.unit && !field.label.includes(field.unit) ? `${field.label} (${field.unit})` : field.label;
    this.control = Object.assign(controlFor(field), { id });
    this.note = element("p", { id: `${id}-note`, className: "note" });
    this.control.setAttribute("aria-describedby", this.note.id);
    const label = element("label", { htmlFor: id }, this.label);
    this.box = element("div", { className: field.kind === "text" ? "entry long" : "entry" }, label, this.control, this.note);
    if (field.choices?.length && !isMenu(field)) {
      this.control.setAttribute("list", `${id}-choices`);
      this.box.append(element("datalist", { id: `${id}-choices` }, ...field.choices.map((choice) => option(choice))));
    }
  }

  get text() {
    return this.#text;
  }

  set text(text) {
    const { options } = this.control;
    // A record or a link may hold an entry that no sale has.
    if (options && ![...options].some((choice) => choice.value === text)) this.control.append(option(text));
    this.#text = this.control.value = text;
  }

  /** Take up what the control shows, and say whether it was finished. A date changes with each digit of its year. */
  commit() {
    if (this.control.validity.rangeUnderflow && this.control === document.activeElement) return false;
    this.#text = this.control.value.trim();
    return true;
  }

  /** What a blank number says while nothing is inferred for it. A grade of 7 means little without its scale. */
  get span() {
    const { kind, low, high } = this.field;
    if (kind !== "number" || this.#text || !(low < high)) return "";
    const ends = [low, high].map((end) => end.toLocaleString("en", { useGrouping: "min2", maximumFractionDigits: 2 }));
    return `Mostly ${ends.join(" to ")}`;
  }

  /** `style` is inferred, recorded or problem. */
  annotate(words = this.span, style = "") {
    Object.assign(this.note, { textContent: words, title: words, className: `note ${style}` });
    if (style === "problem") this.control.setAttribute("aria-invalid", "true");
    else this.control.removeAttribute("aria-invalid");
  }

  reveal() {
    const fold = this.box.closest("details");
    if (fold) fold.open = true;
    this.box.hidden = false;
    this.box.scrollIntoView({ block: "center" });
    this.control.focus({ preventScroll: true });
  }
}
