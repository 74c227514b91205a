export const byId = (id) => document.getElementById(id);

/** Children that are strings become text nodes, so nothing from a user or a file is ever read as markup. */
export function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}
