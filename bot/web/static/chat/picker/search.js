// A list with a search box. It draws only the first matches, however many there are.

import { element } from "../../shared/dom.js";

const MOST_SHOWN = 50;

const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

export class Search {
  constructor(label, oninput) {
    this.input = element("input", {
      type: "search",
      "aria-label": label,
      placeholder: label,
      oninput,
    });
  }

  /** The matches as `draw` makes them, and a line on what is left out. */
  results(items, draw) {
    const typed = folded(this.input.value);
    const matches = items.filter((item) => folded(item.name).includes(typed));
    const more = matches.length - MOST_SHOWN;
    const none = typed ? "No match." : "None yet.";
    const rest =
      more > 0
        ? `${more.toLocaleString("en")} more. Search to find them.`
        : matches.length === 0 && none;
    return [
      ...matches.slice(0, MOST_SHOWN).map(draw),
      rest && element("p", { class: "fine" }, rest),
    ];
  }
}
