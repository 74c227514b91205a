import { byId, element } from "./dom.js";

const TITLES = { photos: "Photos of the home", aerial: "An aerial picture", street: "Pictures of the street" };

/** A drop zone for each kind of picture that the model knows. */
export class Pictures {
  constructor(kinds, onChange) {
    this.onChange = onChange;
    this.chosen = new Map();
    for (const kind of kinds) byId("pictures").append(this.zone(kind));
    // A picture dropped beside its zone would otherwise replace the page.
    for (const name of ["dragover", "drop"]) {
      addEventListener(name, (event) => event.target.type === "file" || event.preventDefault());
    }
  }

  zone(kind) {
    const input = element("input", { id: kind, type: "file", accept: "image/*,.heic", multiple: true });
    const thumbnails = element("div", { className: "thumbnails" });
    const label = element("label", { htmlFor: kind }, `${TITLES[kind]}: drop here, or choose`);
    const zone = element("div", { className: "drop" }, label, input, thumbnails);
    const add = (files) => {
      for (const file of files) thumbnails.append(this.thumbnail(kind, file, input));
      input.value = "";
      this.onChange();
    };
    input.addEventListener("change", (event) => {
      event.stopPropagation();
      add([...input.files]);
    });
    zone.addEventListener("dragover", () => zone.classList.add("over"));
    zone.addEventListener("dragleave", () => zone.classList.remove("over"));
    zone.addEventListener("drop", (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      add([...event.dataTransfer.files]);
    });
    return zone;
  }

  thumbnail(kind, file, input) {
    const picture = element("img", { src: URL.createObjectURL(file), alt: file.name });
    const button = element("button", { type: "button", ariaLabel: `Remove ${file.name}` }, picture);
    this.chosen.set(button, [kind, file]);
    button.addEventListener("click", () => {
      this.remove(button);
      input.focus();
      this.onChange();
    });
    return button;
  }

  remove(button) {
    URL.revokeObjectURL(button.firstChild.src);
    this.chosen.delete(button);
    button.remove();
  }

  clear() {
    for (const button of this.chosen.keys()) this.remove(button);
  }

  get files() {
    return [...this.chosen.values()];
  }
}
