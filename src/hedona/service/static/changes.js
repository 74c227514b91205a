const PLACE_ROLES = ["latitude", "longitude", "position"];
const MOST_CHANGES_NAMED = 3;

/**
 * What a new value is compared with: the last one that was settled.
 *
 * Changes to one control count as one until the visitor leaves it, so fifteen presses of an arrow key show their sum.
 * A value that rests on a doubtful entry, such as an area of 2 that was meant to become 200, never settles.
 */
export class Baseline {
  constructor() {
    this.forget();
  }

  forget() {
    this.settled = this.latest = this.control = null;
  }

  /** Note a change by `control`, or by none if it is a whole act such as a click. Says whether it starts a new step. */
  noteChange(control) {
    const isNewStep = !control || control !== this.control;
    if (isNewStep && this.latest && !this.latest.isDoubtful) this.settled = this.latest;
    this.control = control;
    return isNewStep;
  }

  endStep() {
    this.control = null;
  }
}

function changeOf(field, before, after) {
  if (PLACE_ROLES.includes(field.role)) return "location moved";
  if (field.kind === "text") return `${field.label} edited`;
  return `${field.label} ${before || "not known"} → ${after || "not known"}`;
}

/** In a few words, how two descriptions of a home differ. It is empty if they do not. */
export function changesBetween(before, after, entries) {
  const changes = new Set();
  for (const [name, { field }] of entries) {
    const [was, is] = [before.texts.get(name), after.texts.get(name)];
    if (was !== is) changes.add(changeOf(field, was, is));
  }
  const isSame = (picture, place) => picture === after.pictures[place];
  if (before.pictures.length !== after.pictures.length || !before.pictures.every(isSame)) changes.add("pictures changed");
  return changes.size > MOST_CHANGES_NAMED ? `${changes.size} changes` : [...changes].join(", ");
}
