import { byId, counted, element, say } from "./dom.js";
import { showComparables, showDrivers, showFacts } from "./evidence.js";

/** The valuation, in the service's own words and rounding. `onAsked` gets the name of a fact to go and fill in. */
export class Result {
  constructor(onAsked) {
    this.invitation = byId("waiting").textContent;
    this.pageTitle = document.title;
    byId("ask-button").addEventListener("click", () => onAsked(this.askedFor));
    const follow = (sightings) => byId("ticker").classList.toggle("needed", !sightings.at(-1).isIntersecting);
    new IntersectionObserver(follow).observe(byId("value"));
  }

  /** Also while the form has a problem, since the figure would no longer be that of the form. */
  hide(problem = "") {
    byId("valuation").hidden = true;
    say("ticker", "");
    say("waiting", problem || this.invitation);
    byId("waiting").className = problem ? "problem" : "hint";
    document.title = this.pageTitle;
  }

  /** `changes` says how the home differs from the one that `summary.difference` is against. */
  show(summary, name, changes) {
    byId("valuation").hidden = false;
    say("waiting", "");
    say("home-name", name);
    byId("title").placeholder = name || "e.g. 12 Mill Lane";
    byId("share-status").replaceChildren();
    document.title = name ? `${name} · Hedona` : this.pageTitle;
    this.showVerdict(summary, changes);
    this.showUnknowns(summary);
    const leftOut = summary.pictures_left_out.map(({ name: file, reason }) => `${file}: ${reason}`);
    byId("notes").replaceChildren(...[...summary.checks, ...leftOut].map((note) => element("li", {}, note)));
    showFacts("given", summary.facts);
    showFacts("earlier", summary.earlier_sales);
    showDrivers(summary.drivers);
    showComparables(summary.comparables, summary.comparables_notes);
  }

  showVerdict({ verdict, difference }, changes) {
    for (const id of ["value", "low", "high", "meaning"]) byId(id).textContent = verdict[id];
    byId("as-of").textContent = verdict.as_of;
    Object.assign(byId("confidence"), { className: verdict.confidence, textContent: `${verdict.confidence} confidence` });
    byId("marker").style.left = `${100 * verdict.place}%`;
    byId("change").replaceChildren(...(changes ? [element("b", {}, difference), `: ${changes}`] : []));
    byId("change").hidden = !changes;
    say("ticker", changes ? `${verdict.value} · ${difference}` : verdict.value);
  }

  showUnknowns({ ask_for: askFor, inferred }) {
    this.askedFor = askFor?.name;
    byId("ask").hidden = !askFor;
    byId("ask-button").textContent = askFor?.label ?? "";
    byId("inferred-count").textContent = `${counted(inferred.length, "fact")} inferred, not known`;
    showFacts("inferred", inferred);
  }

  reveal() {
    byId("result").focus({ preventScroll: true });
    const { top, bottom } = byId("verdict").getBoundingClientRect();
    if (top < 0 || bottom > innerHeight) byId("result").scrollIntoView();
  }
}
