/**
 * A valuation's link. It is all in the fragment, which a browser sends to no server, not even in a Referer.
 * It holds what the visitor entered and names the record, if there is one. It never holds a record's own facts,
 * the value, the report's title or the token.
 */

const RECORD = "@home";
const PICTURES = "@pictures";

export function fragmentFor(recordKey, edits, pictureCount) {
  const parts = new URLSearchParams([...(recordKey ? [[RECORD, recordKey]] : []), ...edits]);
  if (pictureCount) parts.set(PICTURES, pictureCount);
  return String(parts) && `#${parts}`;
}

export function readFragment(fragment) {
  const edits = new Map(new URLSearchParams(fragment.slice(1)));
  const [recordKey, pictureCount] = [edits.get(RECORD), Number(edits.get(PICTURES) ?? 0)];
  edits.delete(RECORD);
  edits.delete(PICTURES);
  return { recordKey, edits, pictureCount };
}

/** Make the fragment the page's address. `extras` stay in the tab's history, for Back and for a reload. */
export function remember(fragment, extras, isNewStep) {
  const address = location.pathname + location.search + fragment;
  const write = isNewStep && fragment !== location.hash ? "pushState" : "replaceState";
  try {
    history[write](extras, "", address);
  } catch {
    // Not every browser keeps files in its history. The page then says that the pictures are missing.
    history[write]({ ...extras, pictures: [] }, "", address);
  }
}
