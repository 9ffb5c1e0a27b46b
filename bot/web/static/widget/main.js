// The widget's frame.

import { Api } from "../shared/api.js";
import { Composer } from "../shared/composer.js";
import { byId, randomId } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { Thread } from "../shared/thread.js";

const composer = new Composer(byId("composer"), {
  onSend: (question, key) => thread.ask({ question, key }),
});
const thread = new Thread(byId("thread"), {
  onBusy: (isBusy) => composer.setBusy(isBusy),
  onProblem: (problem) => composer.showProblem(problem),
});

/** Kept while the tab is open, so that the conversation follows the visitor from page to page. */
function visitorToken({ isNew }) {
  try {
    if (isNew || !sessionStorage[location.pathname]) sessionStorage[location.pathname] = randomId();
    return sessionStorage[location.pathname];
  } catch {
    return randomId(); // the browser denies storage to frames
  }
}

function open({ isNew }) {
  composer.showProblem(null);
  composer.input.focus();
  thread.open(new Api({ "X-Council-Visitor": visitorToken({ isNew }) }), "turns");
}

const close = () => parent.postMessage("close", "*");

byId("new").append(icon("plus"));
byId("new").addEventListener("click", () => open({ isNew: true }));
byId("close").append(icon("close"));
byId("close").addEventListener("click", close);
addEventListener("keydown", (event) => event.key === "Escape" && !event.isComposing && close());

open({ isNew: false });
try {
  const { name } = await new Api().get("about");
  document.title = byId("title").textContent = name;
} catch (problem) {
  composer.showProblem(problem);
}
