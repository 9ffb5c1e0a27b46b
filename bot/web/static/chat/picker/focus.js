import { byId } from "../../shared/dom.js";

/** Redraws part of the page, and gives the focus and the caret back to the control with the same id. */
export function keepingFocus(part, redraw) {
  const before = document.activeElement;
  const hadFocus = part.contains(before);
  redraw();
  if (!hadFocus || before.isConnected) return;
  const after = byId(before.id) ?? part.querySelector("input, button");
  after.focus({ preventScroll: true });
  if (after.type === "text") after.setSelectionRange(before.selectionStart, before.selectionEnd);
}
