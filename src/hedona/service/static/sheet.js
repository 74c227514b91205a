import { ask, formOf } from "./api.js";
import { byId, counted, element, onSubmit } from "./dom.js";
import { download } from "./download.js";

const figure = (count) => count.toLocaleString("en");

function tallyLines(tally) {
  const untold = tally.flagged - tally.to_check;
  const flagged = [
    tally.to_check && `${figure(tally.to_check)} with something to check`,
    untold && `${figure(untold)} only for facts that were not given`,
  ].filter(Boolean);
  return [
    `${figure(tally.homes - tally.unvalued)} of ${counted(tally.homes, "home")} valued.`,
    tally.flagged ? `${counted(tally.flagged, "row")} flagged: ${flagged.join(", and ")}.` : "No row is flagged.",
    tally.unused_columns.length && `Columns that play no part in the values: ${tally.unused_columns.join(", ")}.`,
  ].filter(Boolean);
}

/** The form that takes a spreadsheet and gives it back valued. */
export function offerSheets(limits) {
  const status = byId("sheet-status");
  onSubmit(byId("template"), status, async () => download(await ask("v1/template"), "homes-template.xlsx", status));
  onSubmit(byId("many"), status, async () => {
    const [file] = byId("sheet").files;
    status.textContent = "Valuing…";
    const response = await ask("v1/table", formOf([["file", file]], limits));
    await download(response, `${file.name.replace(/\.\w+$/, "")}-valued.xlsx`, status);
    const tally = JSON.parse(response.headers.get("Hedona-Tally"));
    if (tally) status.append(element("ul", {}, ...tallyLines(tally).map((line) => element("li", {}, line))));
  });
}
