// Draws Block Kit JSON as PNGs. It approximates Slack, so caption the pictures as such.
//
//   npm install --prefix docs/pictures/render
//   node docs/pictures/render/render.mjs scenes.json OUT_DIR
//
// scenes.json maps each picture's name to one of
//   {"kind": "thread", "messages": [{"author": "Ana", "bot": false, "blocks": [...]}]}
//   {"kind": "modal" or "home", "view": {...}}
// A scene may add "width" in pixels, and "names": {"U1": "Ana", "C1": "deals"} for mentions.
//
// Needs Chromium (on PATH, or named by CHROMIUM) and the fonts Lato and Noto Color Emoji.

import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { renderToStaticMarkup } from "react-dom/server";
import { frame } from "./frames.mjs";

const read = (path) => readFileSync(new URL(path, import.meta.url), "utf8");

// In a layer, the library's rules give way to ours however specific they are.
const CSS = `@layer { ${read("node_modules/slack-blocks-to-jsx/dist/style.css")} } ${read("slack.css")}`;

function findChromium() {
  const candidates = process.env.PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error("Chromium is not on PATH. Install it, or set CHROMIUM.");
  return found;
}

const [scenesPath, outDir] = process.argv.slice(2);
if (!outDir) {
  console.error("Usage: node render.mjs scenes.json OUT_DIR");
  process.exit(2);
}
const scenes = JSON.parse(readFileSync(scenesPath, "utf8"));
mkdirSync(outDir, { recursive: true });

const browser = await chromium.launch({
  executablePath: findChromium(),
  chromiumSandbox: process.getuid?.() !== 0, // Chromium will not start as root with it
  args: [
    "--disable-gpu",
    "--disable-quic",
    "--disable-lcd-text",
    "--host-resolver-rules=MAP * ~NOTFOUND",
  ],
});
try {
  const page = await browser.newPage({ deviceScaleFactor: 2, offline: true });
  for (const [name, scene] of Object.entries(scenes)) {
    const path = join(outDir, `${name}.png`);
    await page.setContent(
      `<!doctype html><style>${CSS}</style>${renderToStaticMarkup(frame(scene))}`,
    );
    await page.locator(".frame").screenshot({ path, omitBackground: true });
    console.log(path);
  }
} finally {
  await browser.close();
}
