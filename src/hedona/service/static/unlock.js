import { Refusal, askJson, useToken } from "./api.js";
import { byId, onSubmit } from "./dom.js";

const STORED_TOKEN = "hedona-token";

/** The tab's own storage lasts through a reload, and goes with the tab. A browser may forbid it. */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}

async function modelFor(token) {
  const wrong = Refusal.of(401, "That is not this service's token.");
  // No other character can go into a header.
  if (!/^[ -~]*$/.test(token)) throw wrong;
  useToken(token);
  return askJson("v1/model").catch((error) => {
    throw error.status === 401 ? wrong : error;
  });
}

/** The model's description, once the visitor has given the token, if the service has one. */
export async function unlockedModel() {
  if (!(await askJson("healthz")).needs_token) return askJson("v1/model");
  const stored = withStorage((storage) => storage.getItem(STORED_TOKEN));
  const model = stored && (await modelFor(stored).catch(() => null));
  if (model) return model;

  byId("unlock").hidden = false;
  byId("token").focus();
  return new Promise((resolve) => {
    onSubmit(byId("unlock"), byId("unlock-problem"), async () => {
      const token = byId("token").value.trim();
      resolve(await modelFor(token));
      withStorage((storage) => storage.setItem(STORED_TOKEN, token));
      byId("unlock").hidden = true;
    });
  });
}
