import { byId, element } from "./dom.js";

const TITLES = { photos: "Photos of the home", aerial: "An aerial picture", street: "Pictures of the street" };

/** A drop zone for each kind of picture that the model knows. A picture is a pair of its kind and its file. */
export class Pictures {
  constructor(kinds, onChange) {
    this.onChange = onChange;
    this.chosen = new Map();
    this.thumbnails = new Map();
    for (const kind of kinds) byId("pictures").append(this.zone(kind));
    // A picture dropped beside its zone would otherwise replace the page.
    for (const name of ["dragover", "drop"]) {
      addEventListener(name, (event) => event.target.type === "file" || event.preventDefault());
    }
  }

  zone(kind) {
    const input = element("input", { id: kind, type: "file", accept: "image/*,.heic", multiple: true });
    const label = element("label", { htmlFor: kind }, `${TITLES[kind]}: drop here, or choose`);
    this.thumbnails.set(kind, element("div", { className: "thumbnails" }));
    const zone = element("div", { className: "drop" }, label, input, this.thumbnails.get(kind));
    const addAll = (files) => {
      for (const file of [...files]) this.add([kind, file]);
      input.value = "";
      this.onChange();
    };
    input.addEventListener("change", () => addAll(input.files));
    zone.addEventListener("dragover", () => zone.classList.add("over"));
    zone.addEventListener("dragleave", () => zone.classList.remove("over"));
    zone.addEventListener("drop", (event) => {
      event.preventDefault();
      zone.classList.remove("over");
      addAll(event.dataTransfer.files);
    });
    return zone;
  }

  add(picture) {
    const [kind, file] = picture;
    const image = element("img", { src: URL.createObjectURL(file), alt: file.name });
    const button = element("button", { type: "button", ariaLabel: `Remove ${file.name}` }, image);
    this.chosen.set(picture, button);
    this.thumbnails.get(kind).append(button);
    button.addEventListener("click", () => {
      this.remove(picture);
      byId(kind).focus();
      this.onChange();
    });
  }

  remove(picture) {
    const button = this.chosen.get(picture);
    URL.revokeObjectURL(button.firstChild.src);
    this.chosen.delete(picture);
    button.remove();
  }

  get all() {
    return [...this.chosen.keys()];
  }

  set all(pictures) {
    for (const picture of this.all) this.remove(picture);
    for (const picture of pictures) if (this.thumbnails.has(picture[0])) this.add(picture);
  }

  /** Grey out those of the `sent` pictures that the service left out. */
  markLeftOut(sent, leftOut) {
    sent.forEach((picture, place) => {
      const button = this.chosen.get(picture);
      const reason = leftOut.find((each) => each.place === place)?.reason ?? "";
      if (button) Object.assign(button, { className: reason ? "left-out" : "", title: reason });
    });
  }
}
