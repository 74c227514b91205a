let token = "";

export class Refusal extends Error {
  constructor(status, problems) {
    super(problems.map((problem) => problem.msg).join(" "));
    Object.assign(this, { status, problems });
  }
}

export function useToken(given) {
  token = given;
}

/** GET, or POST if there is a body. Throws a Refusal whose message can be shown as it is. */
export async function ask(path, body) {
  const headers = token ? { Authorization: `Bearer ${token}` } : {};
  if (typeof body === "string") headers["Content-Type"] = "application/json";
  const response = await fetch(path, { method: body ? "POST" : "GET", headers, body }).catch(() => {
    throw new Refusal(0, [{ loc: [], msg: "The service cannot be reached. Is it still running?" }]);
  });
  if (response.ok) return response;
  const failed = { detail: [{ loc: [], msg: `The service could not answer (error ${response.status}).` }] };
  throw new Refusal(response.status, (await response.json().catch(() => failed)).detail);
}

export function explain(order, pictures) {
  if (!pictures.length) return ask("v1/explain", JSON.stringify(order));
  const form = new FormData();
  form.append("request", JSON.stringify(order));
  for (const [kind, file] of pictures) form.append(kind, file);
  return ask("v1/explain", form);
}
