export const byId = (id) => document.getElementById(id);

/** Children that are strings become text nodes, so nothing from a user or a file is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** Set an element's text, and hide it while it has none. */
export function say(id, text) {
  Object.assign(byId(id), { textContent: text || "", hidden: !text });
}

/** "1 home" or "1,200 homes". */
export function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Do `work` once at a time for a form, and show in `status` why it failed, if it does. */
export function onSubmit(form, status, work) {
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.ariaBusy === "true") return;
    form.ariaBusy = "true";
    status.className = "";
    try {
      await work();
    } catch (error) {
      Object.assign(status, { className: "problem", textContent: error.message });
    } finally {
      form.ariaBusy = "false";
    }
  });
}
