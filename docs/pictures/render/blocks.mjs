// Blocks, drawn by slack-blocks-to-jsx. Its fields and menus do not show their values, so those
// are drawn here.

import { createElement as h } from "react";
import { Message } from "slack-blocks-to-jsx";

const isField = (element) => /_(select|input)$/.test(element?.type);
const div = (className, ...children) => h("div", { className }, ...children);

function stock(block, names) {
  const known = Object.entries(names).map(([id, name]) => ({ id, name }));
  const data = { users: known, channels: known, user_groups: known };
  // In Slack, `verbatim` only stops bare names and links from being parsed. Here it stops all markup.
  const parsed = JSON.parse(JSON.stringify(block, (key, value) => (key === "verbatim" ? false : value)));
  return h(Message, { blocks: [parsed], data, theme: "light", withoutWrapper: true });
}

function initialLabels(element, names) {
  const key = Object.keys(element).find((key) => key.startsWith("initial_"));
  return [element[key] || []].flat().map((value) => value.text?.text ?? names[value] ?? value);
}

function field(element, names) {
  if (element.type === "file_input") return div("upload", "Upload File");
  const isMenu = element.type.endsWith("select");
  const labels = initialLabels(element, names);
  const placeholder = element.placeholder?.text ?? (isMenu ? "Select an item" : "Write something");
  const values = labels.map((label) => div(element.type.startsWith("multi") ? "chip" : "", label));
  const kind = isMenu ? "menu" : element.multiline ? "multiline" : "";
  return div(`field ${kind}`, ...(values.length ? values : [div("placeholder", placeholder)]));
}

function control(element, names) {
  if (isField(element)) return field(element, names);
  return stock({ type: "actions", elements: [element] }, names);
}

function input({ label, optional, element, hint }, names) {
  return div(
    "input",
    div("label", h("b", null, label.text), optional && " (optional)"),
    control(element, names),
    hint && div("hint", hint.text),
  );
}

function draw(block, names) {
  if (block.type === "input") return input(block, names);
  if (block.type === "actions") return div("row", ...block.elements.map((e) => control(e, names)));
  if (!isField(block.accessory)) return stock(block, names);
  const { accessory, ...section } = block;
  return div("beside", stock(section, names), field(accessory, names));
}

export function blocks(list, names = {}) {
  return div("blocks", ...list.map((block) => draw(block, names)));
}
