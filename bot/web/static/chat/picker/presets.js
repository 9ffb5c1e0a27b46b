// "Presets": pick one, Save, Rename, Update to current, Delete and undo.

import { button, byId, element } from "../../shared/dom.js";
import { iconButton } from "../../shared/icons.js";
import { redraw } from "./redraw.js";
import { Search } from "./search.js";

const NEW = "new";

export class Presets {
  #search = new Search("Search presets", () => this.render());
  #list = element("div", { class: "list" });
  #saving = element("div");
  #save = button({ class: "small", onclick: () => this.#startNaming(NEW, "") }, "Save");
  node = element(
    "section",
    { "aria-label": "Presets" },
    element("div", { class: "title" }, element("h3", {}, "Presets"), this.#save),
    this.#saving,
    this.#search.input,
    this.#list,
  );
  /** The id of the preset whose buttons are showing. */
  #managed = null;
  /** `{ id, name }` while a name is being typed. It outlasts a refusal, so nothing is retyped. */
  #naming = null;

  constructor(selection, say) {
    Object.assign(this, { selection, say, api: selection.api });
  }

  render() {
    const isSaving = this.#naming?.id === NEW;
    this.#save.hidden = isSaving;
    redraw(this.#saving, isSaving && this.#nameForm("Save", (name) => this.#create(name)));
    redraw(
      this.#list,
      this.#search.results(this.selection.options.presets, (preset) => this.#row(preset)),
    );
  }

  #row(preset) {
    const { id, name, seats } = preset;
    const names = seats.filter((seat) => !seat.set_aside).map((seat) => seat.name);
    const isManaged = this.#managed === id;
    const use = button(
      {
        id: `use-${id}`,
        class: "use",
        "aria-pressed": `${this.selection.state.presetId === id}`,
        onclick: () => this.selection.usePreset(preset),
      },
      element("span", {}, name),
      element("span", { class: "fine" }, names.join(", ")),
    );
    const onclick = () => {
      this.#managed = isManaged ? null : id;
      this.render();
      byId(`manage-${id}`).parentElement.scrollIntoView({ block: "nearest" });
    };
    const manage = iconButton("more", `Manage ${name}`, {
      id: `manage-${id}`,
      "aria-expanded": `${isManaged}`,
      onclick,
    });
    // With the version in its markup, a row is redrawn whenever its handlers would be stale.
    return element(
      "div",
      { class: "preset", "data-version": preset.version },
      use,
      manage,
      isManaged && this.#controls(preset),
    );
  }

  #controls(preset) {
    if (this.#naming?.id === preset.id)
      return this.#nameForm("Rename", (name) => this.#rename(preset, name));
    return element(
      "div",
      { class: "controls" },
      button(
        { id: "rename", class: "small", onclick: () => this.#startNaming(preset.id, preset.name) },
        "Rename",
      ),
      button(
        { id: "update", class: "small", onclick: () => this.#attempt(() => this.#update(preset)) },
        "Update to current",
      ),
      button(
        {
          id: "delete",
          class: "small danger",
          onclick: () => this.#attempt(() => this.#delete(preset)),
        },
        "Delete",
      ),
    );
  }

  #startNaming(id, name) {
    this.#naming = { id, name };
    this.render();
    byId("preset-name").focus();
    byId("preset-name").select();
  }

  #nameForm(verb, act) {
    const oninput = ({ target }) => (this.#naming.name = target.defaultValue = target.value);
    const attributes = {
      id: "preset-name",
      type: "text",
      "aria-label": "Council name",
      placeholder: "Council name",
    };
    const input = element("input", {
      ...attributes,
      value: this.#naming.name,
      autocomplete: "off",
      oninput,
    });
    const cancel = () => {
      this.#naming = null;
      this.render();
    };
    const onsubmit = (event) => {
      event.preventDefault();
      this.#attempt(() => act(this.#naming.name));
    };
    const submit = button({ id: "preset-submit", type: "submit", class: "small primary" }, verb);
    return element(
      "form",
      { class: "controls", onsubmit },
      input,
      submit,
      iconButton("close", "Cancel", { onclick: cancel }),
    );
  }

  /** Refreshes after a refusal too: after a conflict, the next try starts from the newer version. */
  async #attempt(work) {
    this.say();
    const outcome = await work().catch((problem) => ({ words: problem.message }));
    await this.selection.refresh();
    if (outcome.use) await this.selection.usePreset(outcome.use);
    this.say(outcome.words, outcome.undo);
    outcome.undo?.focus();
  }

  async #create(name) {
    const { preset } = await this.api.call("POST", "presets", {
      name,
      members: this.selection.seated,
    });
    this.#naming = null;
    return { use: preset, words: `Saved "${preset.name}" for the whole organization.` };
  }

  async #rename({ id, version }, name) {
    const { preset } = await this.api.call("PATCH", `presets/${id}`, { version, name });
    this.#naming = null;
    return { words: `Renamed to "${preset.name}".` };
  }

  async #update({ id, version }) {
    const { members } = this.selection.state;
    const { preset, dependents } = await this.api.call("PATCH", `presets/${id}`, {
      version,
      members,
    });
    return { use: preset, words: `Updated "${preset.name}". ${dependents}` };
  }

  async #delete({ id }) {
    const wasInUse = this.selection.state.presetId === id;
    const { preset, dependents } = await this.api.call("DELETE", `presets/${id}`);
    if (wasInUse) await this.selection.change({ presetId: null, isPicked: true });
    const restore = async () => {
      const { preset: restored } = await this.api.call("POST", `presets/${id}/restore`);
      this.#search.input.focus();
      return { use: wasInUse && restored, words: `Restored "${restored.name}".` };
    };
    const undo = button({ class: "small", onclick: () => this.#attempt(restore) }, "Undo");
    return { undo, words: `Deleted "${preset.name}". ${dependents}` };
  }
}
