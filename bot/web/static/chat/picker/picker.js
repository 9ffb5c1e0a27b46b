// The model button next to Send, and the panel that it opens.

import { button, element, fill } from "../../shared/dom.js";
import { icon, iconButton } from "../../shared/icons.js";
import { Members } from "./members.js";
import { Presets } from "./presets.js";
import { redraw } from "./redraw.js";

const TITLE = "Model, thinking effort & answer mode";
const HINT = "Your pick is for this conversation. Presets are shared with the whole organization.";

const capital = (word) => word[0].toUpperCase() + word.slice(1);

export class Picker {
  button = button({
    id: "picker-button",
    class: "quiet",
    title: TITLE,
    "aria-haspopup": "dialog",
    onclick: () => this.#open(),
  });
  #settings = element("div", { class: "settings" });
  #problem = element("p", { class: "notice caveat", role: "alert" });
  #news = element("p", { class: "notice", role: "status" });

  constructor(selection) {
    this.selection = selection;
    const say = (...parts) => fill(this.#news, parts);
    this.members = new Members(selection, say);
    this.presets = new Presets(selection, say);
    this.council = element(
      "div",
      { class: "council" },
      this.members.chips,
      element("div", { class: "columns" }, this.members.node, this.presets.node),
    );
    const close = iconButton("close", "Close", { onclick: () => this.dialog.close() });
    this.dialog = element(
      "dialog",
      {
        class: "picker",
        "aria-label": TITLE,
        onclick: ({ target }) => target === this.dialog && this.dialog.close(),
      },
      element("div", { class: "head" }, element("h2", {}, TITLE), close),
      element("div", { class: "body" }, this.#settings, this.council),
      element(
        "div",
        { class: "messages" },
        this.#problem,
        this.#news,
        element("p", { class: "fine" }, HINT),
      ),
    );
    document.body.append(this.dialog);
    selection.addEventListener("change", () => this.#render());
    addEventListener("resize", () => this.#place());
    this.#renderButton();
  }

  #open() {
    fill(this.#news);
    this.#place();
    this.dialog.showModal();
    this.selection.refresh();
  }

  #place() {
    const { top, right } = this.button.closest(".tools").getBoundingClientRect();
    this.dialog.style.setProperty("--bottom", `${innerHeight - top + 6}px`);
    this.dialog.style.setProperty("--right", `${innerWidth - right}px`);
  }

  #render() {
    const { state, view, options, hasTooFew } = this.selection;
    const trouble = view?.problem?.message ?? view?.caveat ?? "";
    const problem = hasTooFew ? options.too_few_seats : trouble;
    if (this.#problem.textContent !== problem) this.#problem.textContent = problem;
    redraw(
      this.#settings,
      this.#modelRow(),
      this.#effortRow(),
      options.agents.length > 0 && this.#agentRow(),
      this.#councilRow(),
    );
    this.council.hidden = !state.isCouncil;
    this.members.render();
    this.presets.render();
    this.#renderButton();
  }

  #renderButton() {
    const { state, view, preset, seated, options } = this.selection;
    const council = `Council · ${preset?.name ?? `${seated.length} member${seated.length === 1 ? "" : "s"}`}`;
    const agent = state.agent && this.selection.nameOf(`agent:${state.agent}`);
    const depth = state.depth ?? options.default_depth;
    const name = state.isCouncil ? council : (this.#singleModel ?? "Model");
    const details = [agent, view && depth && capital(depth)].filter(Boolean).join(" · ");
    fill(
      this.button,
      element("span", { class: "name" }, name),
      " ",
      element("span", { class: "details" }, details),
      icon("chevron"),
    );
  }

  get #singleModel() {
    const { state, view } = this.selection;
    return state.isPicked ? state.model : view?.outcome?.model;
  }

  #modelRow() {
    const { state, options } = this.selection;
    const choices = options.models.map(({ member, name }) => [member, name]);
    const onchange = (model) =>
      this.selection.change({ model, isPicked: state.isPicked || !state.isCouncil });
    return state.isCouncil
      ? selectRow(
          "Model",
          "Leads the council",
          [["", "The first member"], ...choices],
          state.model,
          onchange,
        )
      : selectRow("Model", "Answers alone", choices, this.#singleModel, onchange);
  }

  #agentRow() {
    const { state, options } = this.selection;
    const choices = options.agents.map(({ member, name }) => [member.slice("agent:".length), name]);
    const onchange = (agent) => this.selection.change({ agent });
    return selectRow(
      "Agent",
      "Its persona and knowledge",
      [["", "None"], ...choices],
      state.agent,
      onchange,
    );
  }

  #effortRow() {
    const { state, options } = this.selection;
    const option = (depth) => {
      const checked = depth === (state.depth ?? options.default_depth);
      const onchange = () => this.selection.change({ depth });
      const radio = element("input", {
        type: "radio",
        name: "depth",
        id: `depth-${depth}`,
        checked,
        onchange,
      });
      return element("label", {}, radio, capital(depth));
    };
    const attributes = { class: "segments", role: "radiogroup", "aria-label": "Thinking effort" };
    return row(
      "Thinking effort",
      "More takes longer and costs more",
      element("div", attributes, options.depths.map(option)),
    );
  }

  #councilRow() {
    const { state, seated, view } = this.selection;
    const hint =
      state.isCouncil && seated.length > 1
        ? `${seated.length} members: about ${seated.length}× the cost and latency`
        : "Several members answer, and a lead merges";
    const onchange = ({ target }) => this.selection.setCouncil(target.checked);
    const attributes = {
      type: "checkbox",
      role: "switch",
      id: "council-switch",
      "aria-label": "Council",
    };
    const toggle = element("input", { ...attributes, checked: state.isCouncil, onchange });
    const origin =
      !state.isPicked && view?.origin && element("span", { class: "chip" }, view.origin);
    return row("Council", hint, element("span", { class: "switch" }, origin, toggle));
  }
}

function row(name, hint, control) {
  const words = element("div", {}, element("b", {}, name), element("p", { class: "fine" }, hint));
  return element("div", { class: "setting" }, words, control);
}

function selectRow(name, hint, choices, chosen, onchange) {
  const isGone = chosen && !choices.some(([value]) => value === chosen);
  const all = isGone ? [[chosen, `${chosen} (unavailable)`], ...choices] : choices;
  const select = element(
    "select",
    { id: `pick-${name}`, "aria-label": name, onchange: () => onchange(select.value || null) },
    all.map(([value, text]) => element("option", { value, selected: value === chosen }, text)),
  );
  return row(name, hint, select);
}
