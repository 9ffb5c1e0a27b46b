// A model's text. This is the only module that inserts markup, all of it rendered by the server.

import { button, element } from "./dom.js";

function markup(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  for (const wide of template.content.querySelectorAll("pre, table")) wide.tabIndex = 0;
  return template.content;
}

/** An answer as it is being written. */
export class Draft {
  node = element("div", { class: "prose" });
  #open = [];

  apply({ start_over, finished_html = "", open_html, text }) {
    if (start_over) this.node.replaceChildren();
    if (open_html !== undefined) {
      for (const node of this.#open) node.remove();
      const open = markup(open_html);
      this.#open = [...open.childNodes];
      this.node.append(markup(finished_html), open);
    }
    if (text) this.#lastLine().append(text);
  }

  #lastLine() {
    let node = this.node;
    while (
      node.lastElementChild?.matches(
        "blockquote, li, ol, p, pre, pre > code, table, tbody, td, tr, ul",
      )
    ) {
      node = node.lastElementChild;
    }
    return node;
  }
}

/** Passages that open to their excerpts, and text whose citations lead to them. */
export class Sources {
  #entries = new Map();

  constructor(title, sources) {
    for (const { number, label, excerpt } of sources) {
      const summary = element(
        "summary",
        {},
        element("span", { class: "cite" }, `${number}`),
        label,
      );
      const details = element("details", {}, summary, element("p", {}, excerpt || "A picture."));
      this.#entries.set(`[${number}]`, { number, label, details });
    }
    const entries = [...this.#entries.values()].map(({ details }) => details);
    this.node =
      entries.length > 0 &&
      element("div", { class: "sources" }, element("p", { class: "label" }, title), entries);
  }

  prose(html) {
    const node = element("div", { class: "prose" }, markup(html));
    const walker = document.createTreeWalker(node, NodeFilter.SHOW_TEXT);
    const texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts.filter((each) => !each.parentElement.closest("a, code"))) {
      text.replaceWith(...text.data.split(/(\[\d+\])/).map((part) => this.#citation(part) ?? part));
    }
    return node;
  }

  #citation(mark) {
    const entry = this.#entries.get(mark);
    if (!entry) return null;
    const onclick = () => {
      entry.details.open = true;
      entry.details.firstChild.focus();
    };
    const name = `Source ${entry.number}: ${entry.label}`;
    // The brackets are there for whoever copies the text.
    const [before, after] = ["[", "]"].map((text) => element("span", { class: "unseen" }, text));
    const attributes = { class: "cite", "aria-label": name, title: entry.label, onclick };
    return button(attributes, before, `${entry.number}`, after);
  }
}
