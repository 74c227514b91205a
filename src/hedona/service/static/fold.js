import { byId, say } from "./dom.js";

const FEWEST_TO_SEARCH = 5;

const plain = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();

/** The lesser facts, folded away, with a search among all the form's labels and headers. */
export class Fold {
  constructor(folded, others) {
    Object.assign(this, { folded, others });
    byId("more").hidden = !folded.length;
    byId("fact-search").hidden = folded.length < FEWEST_TO_SEARCH;
    byId("fact-search").addEventListener("input", () => this.search(byId("fact-search").value));
    byId("fact-search").addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault();
      this.matches?.[0]?.reveal();
    });
    this.count();
  }

  search(query) {
    const words = plain(query).split(/\s+/).filter(Boolean);
    const isMatch = (entry) => words.every((word) => plain(`${entry.label} ${entry.field.name}`).includes(word));
    for (const entry of this.folded) entry.box.hidden = !isMatch(entry);
    const elsewhere = words.length ? this.others.filter(isMatch) : [];
    this.matches = [...this.folded.filter(isMatch), ...elsewhere];
    if (!this.matches.length) say("fact-search-status", "The model knows no such fact.");
    else say("fact-search-status", elsewhere.length && `Elsewhere in the form: ${elsewhere.map((entry) => entry.label).join(", ")}.`);
  }

  count() {
    const given = this.folded.filter((entry) => entry.text).length;
    byId("more-count").textContent = given ? `${given} of ${this.folded.length} given` : this.folded.length;
  }
}
