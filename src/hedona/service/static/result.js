import { byId, element } from "./dom.js";

const MOST_DRIVERS = 8;
const PLACE_ROLES = ["latitude", "longitude", "position"];

const dayOf = (iso) => (iso ? new Date(iso).toLocaleDateString("en-GB", { dateStyle: "medium", timeZone: "UTC" }) : "–");
const distanceOf = (metres) => (metres === null ? "–" : metres < 995 ? `${metres} m` : `${(metres / 1000).toFixed(1)} km`);
const row = (name, ...cells) =>
  element("tr", {}, element("th", { scope: "row" }, ...[name].flat()), ...cells.map((cell) => element("td", {}, cell)));

function changesBetween(before, after) {
  const changes = after.shown.flatMap(({ field, words }, place) => {
    const was = before.shown[place].words;
    if (was === words) return [];
    if (PLACE_ROLES.includes(field.role)) return ["location moved"];
    return [field.kind === "text" ? `${field.label} edited` : `${field.label} ${was || "blank"} → ${words || "blank"}`];
  });
  if (before.pictures !== after.pictures) changes.push("pictures changed");
  return [...new Set(changes)];
}

/** The valuation, and how it differs from the one before. */
export class Result {
  constructor(model) {
    const places = (this.places = model.price_decimals);
    this.digits = new Intl.NumberFormat("en", { minimumFractionDigits: places, maximumFractionDigits: places });
    this.unit = /\p{L}$/u.test(model.price_unit) ? `${model.price_unit}\u00a0` : model.price_unit;
    this.last = null;
    this.invitation = byId("waiting").textContent;
    const follow = ([seen]) => byId("ticker").classList.toggle("needed", !seen.isIntersecting);
    new IntersectionObserver(follow).observe(byId("value"));
  }

  money(amount, signed = false) {
    return (amount < 0 ? "−" : signed ? "+" : "") + this.unit + this.digits.format(Math.abs(amount));
  }

  /** Also while the form has a problem, since the figure would no longer be that of the form. */
  hide(problem = "") {
    byId("valuation").hidden = byId("ticker").hidden = true;
    Object.assign(byId("waiting"), { hidden: false, className: problem ? "problem" : "hint", textContent: problem || this.invitation });
  }

  show(found, asked) {
    const { value, low, high, confidence } = found;
    byId("valuation").hidden = byId("ticker").hidden = false;
    byId("waiting").hidden = true;
    for (const [id, amount] of Object.entries({ value, low, high })) byId(id).textContent = this.money(amount);
    Object.assign(byId("confidence"), { className: confidence, textContent: `${confidence} confidence` });
    byId("marker").style.left = `${(100 * (value - low)) / (high - low || 1)}%`;
    const lastSale = found.last_sale_price ? `Last recorded price: ${this.money(found.last_sale_price)}.` : "";
    byId("as-of").textContent = `${found.as_of ? `Valued as of ${dayOf(found.as_of)}.` : ""} ${lastSale}`;
    byId("notes").replaceChildren(...found.notes.map((note) => element("li", {}, note)));
    this.showChange({ value, ...asked });
    this.showDrivers(found);
    this.showComparables(found.comparables);
  }

  showChange(now) {
    const changes = this.last ? changesBetween(this.last, now) : [];
    let gain = "";
    if (changes.length) {
      const difference = now.value - this.last.value;
      const share = `${difference < 0 ? "−" : "+"}${Math.abs((100 * difference) / this.last.value).toFixed(1)}%`;
      gain = difference ? `${this.money(difference, true)} (${share})` : "No change";
      const what = changes.length > 3 ? `${changes.length} changes` : changes.join(", ");
      byId("change").replaceChildren(element("b", {}, gain), `: ${what}`);
    }
    byId("change").hidden = !changes.length;
    byId("ticker").textContent = [this.money(now.value), gain].filter(Boolean).join(" · ");
    this.last = now;
  }

  showDrivers({ drivers, typical_value: typical, value }) {
    const rounded = (amount) => Number(amount.toFixed(this.places));
    const steps = drivers.slice(0, MOST_DRIVERS).map((driver) => ({ ...driver, amount: rounded(driver.amount) }));
    const rest = steps.reduce((left, step) => left - step.amount, rounded(value) - rounded(typical));
    if (drivers.length > steps.length) steps.push({ label: "All else", entry: "", amount: rest });
    else if (steps.length) steps[0].amount += rest;
    const [least, most] = [Math.min, Math.max].map((end) => end(0, ...steps.map((step) => step.amount)));
    const rows = steps.map(({ label, entry, amount }) => {
      const bar = element("span", { className: amount < 0 ? "bar down" : "bar" });
      bar.style.marginLeft = `${(100 * (Math.min(amount, 0) - least)) / (most - least)}%`;
      bar.style.width = `${(100 * Math.abs(amount)) / (most - least)}%`;
      return row([label, " ", element("small", {}, entry)], bar, this.money(amount, true));
    });
    const total = (name, amount) => Object.assign(row(name, "", this.money(amount)), { className: "total" });
    byId("drivers").tBodies[0].replaceChildren(total("A typical home", typical), ...rows, total("This home", value));
  }

  showComparables(sales) {
    const columns = [
      ["Date", "date", dayOf],
      ["Distance", "distance_m", distanceOf],
      ["Price", "price", (price) => this.money(price)],
      ["Adjusted", "adjusted_price", (price) => this.money(price)],
    ].filter(([, key]) => sales.some((sale) => sale[key] !== null));
    const names = ["Sale", ...columns.map(([name]) => name)].map((name) => element("th", { scope: "col" }, name));
    const rows = sales.map((sale, place) =>
      row([`${place + 1} `, element("small", {}, sale.id ?? "")], ...columns.map(([, key, word]) => word(sale[key]))),
    );
    byId("comparables").tHead.replaceChildren(element("tr", {}, ...names));
    byId("comparables").tBodies[0].replaceChildren(...rows);
  }
}
