import { element } from "./dom.js";

/** Save a response as a file. `status` keeps a link to it, for a browser that asks before it downloads. */
export async function download(response, name, status) {
  const href = URL.createObjectURL(await response.blob());
  const link = element("a", { href, download: name }, name);
  status.replaceChildren("Saved as ", link, ".");
  link.click();
}
