// What Slack draws around blocks: a thread, a modal or the Home tab.

import { createElement as h } from "react";
import { blocks } from "./blocks.mjs";

const APP_NAME = "Council";

function avatar(name, bot) {
  return h("div", { className: bot ? "avatar bot" : "avatar" }, name[0]);
}

function thread({ messages, names }) {
  return messages.map(({ author, bot, blocks: list }) =>
    h(
      "article",
      null,
      avatar(author, bot),
      h(
        "div",
        null,
        h("b", { className: "author" }, author),
        bot && h("span", { className: "tag" }, "APP"),
        blocks(list, names),
      ),
    ),
  );
}

function modal({ view, names }) {
  return [
    h(
      "header",
      null,
      avatar(APP_NAME, true),
      view.title.text,
      h("span", { className: "cross" }, "×"),
    ),
    h("main", null, blocks(view.blocks, names)),
    (view.close || view.submit) &&
      h(
        "footer",
        null,
        h("span", null, view.close?.text ?? "Cancel"),
        view.submit && h("span", { className: "submit" }, view.submit.text),
      ),
  ];
}

function home({ view, names }) {
  return [
    h("header", null, avatar(APP_NAME, true), APP_NAME),
    h("nav", null, ...["Home", "Messages", "About"].map((tab) => h("span", null, tab))),
    h("main", null, blocks(view.blocks, names)),
  ];
}

export function frame(scene) {
  const draw = { thread, modal, home }[scene.kind];
  if (!draw) throw new Error(`Unknown kind of scene: ${scene.kind}`);
  return h(
    "div",
    { className: `frame ${scene.kind}`, style: { width: scene.width } },
    ...draw(scene),
  );
}
