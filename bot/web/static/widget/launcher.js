// The script that a website includes. It adds a button; the conversation itself lives in a frame,
// where the site's styles do not reach.
(async ({ src, dataset }) => {
  const root = new URL(`widget/${encodeURIComponent(dataset.agent)}/`, src);
  const response = await fetch(`${root}launcher`, { credentials: "omit" }).catch(() => null);
  if (!response?.ok) {
    console.warn(
      `Council: the widget "${dataset.agent}" is off, or not allowed on ${location.origin}.`,
    );
    return;
  }
  const { name } = await response.json();

  const styles = new CSSStyleSheet();
  styles.replaceSync(`
    :host { all: initial !important; }
    button, iframe { position: fixed; z-index: 2147483000; right: 20px; border: 0; }
    button {
      bottom: 20px; max-width: 70vw; padding: 14px 22px; border-radius: 26px; overflow: hidden;
      background: #4f46e5; color: #fff; box-shadow: 0 6px 20px #0004; cursor: pointer;
      font: 600 15px/20px Inter, -apple-system, "Segoe UI", Roboto, Lato, system-ui, sans-serif;
      text-overflow: ellipsis; white-space: nowrap;
    }
    button:focus-visible { outline: 2px solid #4f46e5; outline-offset: 3px; }
    iframe {
      bottom: 20px; width: 410px; height: min(680px, 100dvh - 40px); border-radius: 18px;
      background: Canvas; color-scheme: light dark; box-shadow: 0 0 0 1px #8883, 0 16px 48px #0004;
    }
    @media (max-width: 480px) { iframe { inset: 0; width: 100%; height: 100%; border-radius: 0; } }
  `);

  // What is kept here lets the conversation follow the visitor from page to page.
  let tab = {};
  try {
    tab = sessionStorage;
  } catch {
    // The visitor blocks storage, so their conversation lasts for this page.
  }

  const button = Object.assign(document.createElement("button"), { textContent: `Ask ${name}` });
  const frame = Object.assign(document.createElement("iframe"), { title: name, hidden: true });
  const show = (isOpen) => {
    frame.hidden = !isOpen;
    button.hidden = isOpen;
    (isOpen ? frame : button).focus();
  };
  button.addEventListener("click", () => {
    frame.src ||= `${root}#${tab[root] ?? ""}`;
    show(true);
  });
  addEventListener("message", ({ source, data }) => {
    if (!source || source !== frame.contentWindow) return;
    if (data.token) tab[root] = data.token;
    if (data.isClosed) show(false);
  });

  const host = document.createElement("council-widget");
  const shadow = host.attachShadow({ mode: "open" });
  shadow.adoptedStyleSheets = [styles];
  shadow.append(button, frame);
  if (!document.body) await new Promise((ready) => addEventListener("DOMContentLoaded", ready));
  document.body.append(host);
})(document.currentScript);
