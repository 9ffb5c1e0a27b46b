// Drawing the picker again, without disturbing whoever is using it.

import { byId, element, fill } from "../../shared/dom.js";

/** Replaces only the children that changed, so that an open menu or a click under way survives. */
export function redraw(node, ...children) {
  const before = document.activeElement;
  const drawn = [...element("div", {}, children).children];
  if (drawn.length !== node.children.length) fill(node, drawn);
  else
    drawn.forEach(
      (child, at) => child.isEqualNode(node.children[at]) || node.children[at].replaceWith(child),
    );
  if (!before.isConnected) refocus(before, node);
}

function refocus(before, node) {
  const after = byId(before.id) ?? node.closest("section, dialog").querySelector("input, button");
  after.focus({ preventScroll: true });
  if (after.type === "text") after.setSelectionRange(before.selectionStart, before.selectionEnd);
}
