import { askJson } from "./api.js";
import { Appraiser } from "./appraiser.js";
import { byId } from "./dom.js";
import { offerSharing } from "./sharing.js";
import { offerSheets } from "./sheet.js";
import { unlockedModel } from "./unlock.js";

async function open() {
  const model = await unlockedModel();
  const places = await askJson("v1/map");
  // A market of rents has its own words.
  for (const place of document.querySelectorAll("[data-words]")) place.textContent = model.words[place.dataset.words];
  document.querySelector("main").hidden = false;
  const appraiser = new Appraiser(model, places);
  offerSharing(() => appraiser.shown, model.limits);
  offerSheets(model.limits);
  await appraiser.followLink();
}

open().catch((error) => {
  byId("about").textContent = error.message;
  if (!error.problems) throw error;
});
