import { askJson } from "./api.js";
import { byId, element, say } from "./dom.js";

const PAUSE_MS = 150;
const STEPS = { ArrowDown: 1, ArrowUp: -1 };

const find = async (search) => (await askJson("v1/find", JSON.stringify(search))).homes;

/** The known home that a link names, if it is still there. */
export async function recordOf(key) {
  return (await find({ key }))[0] ?? null;
}

/** A search among the known homes, as an ARIA combobox. `onChoose` gets a home's record. */
export class Finder {
  constructor(prompt, onChoose) {
    Object.assign(this, { onChoose, input: byId("find"), list: byId("found"), homes: [], turn: 0 });
    byId("finder").hidden = !prompt;
    byId("find-label").textContent = `Find a known home by its ${prompt?.by}`;
    this.input.placeholder = prompt?.example ? `e.g. ${prompt.example}` : "";
    this.input.addEventListener("input", () => {
      this.close();
      this.timer = setTimeout(() => this.search(), PAUSE_MS);
    });
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.input.addEventListener("blur", () => this.close());
    // A click on the list would otherwise take the focus, and so close the list before it lands.
    this.list.addEventListener("mousedown", (event) => event.preventDefault());
  }

  async search() {
    const [turn, query] = [this.turn, this.input.value.trim()];
    if (!query) return;
    try {
      const homes = await find({ query });
      if (turn !== this.turn) return;
      this.show(homes);
      say("find-status", !homes.length && "No known home matches that. Describe it below.");
    } catch (error) {
      say("find-status", error.message);
    }
  }

  show(homes) {
    this.homes = homes;
    const options = homes.map((home, place) => {
      const words = [element("b", {}, home.name), element("small", {}, home.detail)];
      return element("li", { id: `found-${place}`, role: "option", onclick: () => this.choose(home) }, ...words);
    });
    this.list.replaceChildren(...options);
    this.list.hidden = !homes.length;
    this.input.ariaExpanded = String(homes.length > 0);
    this.point(0);
  }

  point(place) {
    this.place = place;
    [...this.list.children].forEach((option, at) => (option.ariaSelected = String(at === place)));
    this.input.setAttribute("aria-activedescendant", this.list.children[place]?.id ?? "");
  }

  press(event) {
    const { length } = this.homes;
    if (event.isComposing) return;
    if (event.key === "Escape") this.close();
    else if (event.key === "Enter" && length) this.choose(this.homes[this.place]);
    else if (event.key === "Enter") this.search();
    else if (STEPS[event.key] && length) this.point((this.place + STEPS[event.key] + length) % length);
    else return;
    event.preventDefault();
  }

  choose(home) {
    this.input.value = "";
    this.close();
    this.onChoose(home);
  }

  close() {
    clearTimeout(this.timer);
    this.turn++;
    this.show([]);
    say("find-status", "");
  }
}
