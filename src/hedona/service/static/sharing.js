import { ask, bodyOf } from "./api.js";
import { byId, element, onSubmit } from "./dom.js";
import { download } from "./download.js";

const LONGEST_FILE_NAME = 80;

function fileName(title) {
  const words = title.replace(/[^\p{L}\p{N}]+/gu, "-").slice(0, LONGEST_FILE_NAME).replace(/^-|-$/g, "");
  return `${words || "valuation"}.html`;
}

/** The ways to take a valuation away: its report and its link. `shown` gives the request behind the value on show. */
export function offerSharing(shown, limits) {
  const status = byId("share-status");
  onSubmit(byId("share"), status, async () => {
    const { order, pictures, name } = shown();
    const title = byId("title").value.trim() || name;
    status.textContent = "Writing the report…";
    await download(await ask("v1/report", bodyOf({ ...order, title }, pictures, limits)), fileName(title), status);
  });

  byId("copy-link").addEventListener("click", async () => {
    const link = element("input", { readOnly: true, value: location.href, ariaLabel: "Link to this valuation" });
    // Over plain HTTP a page has no clipboard.
    const isCopied = await navigator.clipboard?.writeText(location.href).then(() => true, () => false);
    const caution = shown().pictures.length ? " It does not hold the pictures." : "";
    status.className = "";
    status.replaceChildren(`${isCopied ? "The link is copied." : "Copy this link."}${caution}`, link);
    link.select();
  });
}
