// Drives VS Code in Chromium as a user does. Every wait is for something on the page.
import { createRequire } from "node:module";
import { setTimeout as pause } from "node:timers/promises";

const { chromium } = createRequire(new URL("../../vscode-extension/", import.meta.url))("playwright-core");
const PATIENCE_MS = 120_000;
const OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"];

/** Tries until `attempt` gives something. For what the editor drops when it comes too early, such as a hover. */
export async function until(what, attempt) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await pause(100)) {
    const result = await attempt();
    if (result) return result;
  }
  throw new Error(`Timed out waiting for ${what}`);
}

export const appears = (locator) => locator.first().waitFor({ timeout: 3000 }).then(() => true, () => false);

export async function openEditor(executablePath, address, folder, file) {
  const browser = await chromium.launch({ executablePath, args: [...OFFLINE, "--no-first-run"] });
  const page = await browser.newPage({ viewport: { width: 1500, height: 640 } });
  page.setDefaultTimeout(PATIENCE_MS);
  await page.route((url) => url.hostname !== "127.0.0.1", (route) => route.abort());
  const payload = JSON.stringify([["openFile", `vscode-remote://${new URL(address).host}${encodeURI(`${folder}/${file}`)}`]]);
  await page.goto(`${address}?${new URLSearchParams({ folder, payload })}`);

  /** Types into the open quick pick, and takes the row that has `label`. */
  async function pick(typed, label = typed) {
    await page.locator(".quick-input-widget input:visible").fill(typed);
    await page.locator(".quick-input-list .label-name").getByText(label, { exact: true }).first().click();
  }

  async function command(title) {
    await page.keyboard.press("F1");
    await pick(`>${title}`, title);
  }

  /** The editor group at `index`, from the left. */
  function pane(index) {
    const root = page.locator(".editor-group-container").nth(index);
    const line = (text) => root.locator(".view-lines > .view-line", { hasText: text }).first();
    return {
      root,
      line,
      /** In the middle of the pane, since either end of a line may be scrolled out of view. */
      async click(text) {
        const [row, whole] = [await line(text).boundingBox(), await root.boundingBox()];
        await page.mouse.click(whole.x + whole.width / 2, row.y + row.height / 2);
      },
      top: () => root.locator(".line-numbers").allInnerTexts().then((all) => Math.min(...all.filter(Boolean))),
      /** The text of the lines in view that have the link's highlight. */
      highlighted: () =>
        root.evaluate((group) => {
          const marks = [...group.querySelectorAll(".view-overlays [class*=TextEditorDecorationType]")];
          const tops = marks.map((mark) => mark.parentElement.style.top);
          const lines = [...group.querySelectorAll(".view-lines > .view-line")];
          return lines.filter((each) => tops.includes(each.style.top)).map((each) => each.textContent).join("\n");
        }),
    };
  }

  return { browser, page, pick, command, pane };
}
