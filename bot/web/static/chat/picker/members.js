// The council's members, and "Add members".

import { element } from "../../shared/dom.js";
import { iconButton } from "../../shared/icons.js";
import { redraw } from "./redraw.js";
import { Search } from "./search.js";

export class Members {
  chips = element("ul", { class: "seats", "aria-label": "Members" });
  #search = new Search("Search agents and models", () => this.render());
  #list = element("div", { class: "list" });
  node = element(
    "section",
    { "aria-label": "Add members" },
    element("h3", {}, "Add members"),
    this.#search.input,
    this.#list,
  );

  constructor(selection, say) {
    Object.assign(this, { selection, say });
  }

  render() {
    const { state, options, seated } = this.selection;
    redraw(
      this.chips,
      state.members.map((member, place) => this.#chip(member, place, seated.includes(member))),
    );
    redraw(
      this.#list,
      this.#group("Agents", options.agents),
      this.#group("Models", options.models),
    );
  }

  #chip(member, place, isSeated) {
    const name = this.selection.nameOf(member);
    const remove = iconButton("close", `Remove ${name}`, {
      id: `seat-${place}`,
      onclick: () => this.#toggle(member),
    });
    return element(
      "li",
      { class: isSeated ? "chip accent" : "chip" },
      isSeated ? name : `${name} (set aside)`,
      remove,
    );
  }

  #group(title, offers) {
    const option = ({ member, name }) => {
      const checked = this.selection.state.members.includes(member);
      const box = element("input", {
        type: "checkbox",
        id: `offer-${member}`,
        checked,
        onchange: () => this.#toggle(member),
      });
      return element("label", { class: "option" }, box, name);
    };
    return element(
      "fieldset",
      {},
      element("legend", { class: "label" }, title),
      this.#search.results(offers, option),
    );
  }

  #toggle(member) {
    const pushedOut = this.selection.toggleMember(member);
    const limit = `A council holds up to ${this.selection.options.most_seats} members`;
    this.say(
      pushedOut && `${limit}, so the oldest, ${this.selection.nameOf(pushedOut)}, was removed.`,
    );
  }
}
