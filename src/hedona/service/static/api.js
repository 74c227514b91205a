let token = "";

const EXCUSES = {
  0: "The service cannot be reached. Is it still running?",
  413: "That is too much to send at once.",
  503: "The service is busy. Try again in a moment.",
};

/** A request that failed. Each of its `problems` has a sentence for the visitor, and the place that it concerns. */
export class Refusal extends Error {
  constructor(status, problems) {
    super(problems.map((problem) => problem.msg).join(" "));
    Object.assign(this, { status, problems });
  }

  static of(status, sentence = EXCUSES[status] ?? `The service could not answer (error ${status}).`) {
    return new Refusal(status, [{ loc: [], msg: sentence }]);
  }
}

export function useToken(given) {
  token = given;
}

/** A proxy in between may answer in any shape. */
async function refusalIn(response) {
  const detail = (await response.json().catch(() => null))?.detail;
  if (detail && typeof detail === "string") return Refusal.of(response.status, detail);
  const isProblem = (problem) => typeof problem?.msg === "string" && Array.isArray(problem.loc);
  const isOurs = Array.isArray(detail) && detail.length > 0 && detail.every(isProblem);
  return isOurs ? new Refusal(response.status, detail) : Refusal.of(response.status);
}

/** GET, or POST if there is a body. Throws a Refusal whose message can be shown as it is. */
export async function ask(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw Refusal.of(0);
  });
  if (!response.ok) throw await refusalIn(response);
  return response;
}

export async function askJson(path, body) {
  const response = await ask(path, body);
  return response.json().catch(() => {
    throw Refusal.of(response.status, "The service's answer could not be read.");
  });
}

/** A browser that is cut off while sending cannot read the service's own refusal, so the size is checked first. */
export function formOf(files, limits) {
  const bytes = files.reduce((sum, [, file]) => sum + file.size, 0);
  if (bytes >= limits.upload_bytes) throw Refusal.of(413, `Files may add up to ${limits.upload_bytes >> 20} MB at most.`);
  if (files.length > limits.pictures) throw Refusal.of(413, `Send ${limits.pictures} pictures at most.`);
  const form = new FormData();
  for (const [part, file] of files) form.append(part, file);
  return form;
}

/** The body of a request about homes: JSON, or a form if pictures go with it. */
export function bodyOf(order, pictures, limits) {
  if (!pictures.length) return JSON.stringify(order);
  const form = formOf(pictures, limits);
  form.append("request", JSON.stringify(order));
  return form;
}
