import { byId, element } from "./dom.js";

const small = (text) => element("small", {}, text);
const cell = (...children) => element("td", {}, ...children);
const rowHeader = (...children) => element("th", { scope: "row" }, ...children);

/** From a typical home to this one, with a bar for each step. */
export function showDrivers({ typical, steps, total }) {
  const amounts = steps.map((step) => step.amount);
  const [least, most] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
  const row = ({ label, entry, text }, bar, className = "") =>
    element("tr", { className }, rowHeader(label, " ", small(entry)), cell(bar), cell(text));
  const rows = steps.map((step) => {
    const bar = element("span", { className: step.amount < 0 ? "bar down" : "bar" });
    bar.style.marginLeft = `${(100 * (Math.min(step.amount, 0) - least)) / (most - least)}%`;
    bar.style.width = `${(100 * Math.abs(step.amount)) / (most - least)}%`;
    return row(step, bar);
  });
  byId("drivers").tBodies[0].replaceChildren(row(typical, "", "total"), ...rows, row(total, "", "total"));
}

/** Each comparable has a line of figures, and under it its main facts. */
export function showComparables(sales, notes) {
  const groups = sales.map((sale) => {
    const name = rowHeader(element("span", { className: "marker sale" }, sale.number), sale.name);
    const facts = sale.facts.map(({ label, text }) => element("span", {}, `${label} `, element("b", {}, text)));
    if (sale.when_and_where) facts.unshift(element("span", {}, element("b", {}, sale.when_and_where)));
    const factsRow = element("tr", { className: "facts" }, element("td", { colSpan: 3 }, ...facts.flatMap((fact) => [fact, " "])));
    return element("tbody", {}, element("tr", {}, name, cell(sale.price), cell(sale.adjusted_price)), factsRow);
  });
  byId("comparables").replaceChildren(byId("comparables").tHead, ...groups);
  byId("comparables").hidden = !sales.length;
  const paragraphs = notes.map(({ words, style }) => element("p", { className: style === "warning" ? style : "hint" }, words));
  byId("comparables-notes").replaceChildren(...paragraphs);
}

/** A list of labels with their entries. */
export function showFacts(id, facts) {
  const pairs = facts.map(({ label, text }) => element("div", {}, element("dt", {}, label), element("dd", {}, text)));
  byId(id).querySelector("dl").replaceChildren(...pairs);
  byId(id).hidden = !facts.length;
}
