// node vscode_session.mjs CHROMIUM ADDRESS WORKSPACE. Each check starts where the one before it ended.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { appears, openEditor, until } from "./vscode_page.mjs";

const [chromium, address, workspace] = process.argv.slice(2);
const FILE = "é kernel.mlir";
const sums = Array.from({ length: 80 }, (_, n) => `  %v${n + 1} = llvm.add %v${n}, %v0 : i32`);
writeFileSync(
  `${workspace}/${FILE}`,
  `llvm.func @publish(%flag: !llvm.ptr<1>, %v0: i32) -> i32 {
  nvvm.store.async.global %flag, %v0 {scope = #nvvm.mem_scope<sys>} : !llvm.ptr<1>, i32
  %thread = nvvm.read.ptx.sreg.tid.x : i32
${sums.join("\n")}
  llvm.return %v80 : i32
}
// -----
llvm.func @other() {
  llvm.return
}
`,
);

const { browser, page, pick, command, pane } = await openEditor(chromium, address, workspace, FILE);
const [source, preview] = [pane(0), pane(1)];
const error = source.root.locator(".squiggly-error").first();
const status = (text) => page.locator(".statusbar-item", { hasText: text }).first();
const highlights = (side, text) => until(`a highlight on ${text}`, async () => text.test(await side.highlighted()));

async function goTo(line, column) {
  await page.keyboard.press("Control+1");
  await page.keyboard.press("Control+g");
  await page.locator(".quick-input-widget input:visible").fill(`:${line}:${column}`);
  await page.locator(".quick-input-list", { hasText: new RegExp(`line ${line}\\b`, "i") }).waitFor();
  await page.keyboard.press("Enter");
  await status(`Ln ${line}, Col ${column}`).waitFor();
}

async function replace(line, column, length, text) {
  await goTo(line, column);
  for (let left = length; left > 0; left--) await page.keyboard.press("Delete");
  await page.keyboard.insertText(text);
}

async function choose(title, label) {
  await command(`MLIR GPU: ${title}`);
  await page.locator(".quick-input-widget input:visible").and(page.getByPlaceholder(/chip|version|level/)).waitFor();
  await pick(label);
}

function configure(settings) {
  mkdirSync(`${workspace}/.vscode`, { recursive: true });
  writeFileSync(`${workspace}/.vscode/settings.json`, JSON.stringify(settings));
}

configure({});
const checks = {
  async "the status bar shows what is in force"() {
    await status("No target").waitFor();
    await status(/MLIR 2026-\d\d \(auto\)/).waitFor();
  },

  async "a scope error appears on save, and its quick fix clears it"() {
    await replace(2, 63, 3, "cta");
    await page.keyboard.press("Control+s");
    await error.waitFor({ state: "attached" });
    await goTo(2, 8);
    const fix = page.locator(".action-widget .monaco-list-row.action", { hasText: /sys/ });
    await until("the quick fix", () => page.keyboard.press("Control+.").then(() => appears(fix)));
    await page.keyboard.press("Enter");
    await source.line(/mem_scope<(sys|gpu)>/).waitFor();
    await error.waitFor({ state: "detached" });
  },

  async "a hover has its PTX link"() {
    await goTo(2, 8);
    const link = page.locator('.monaco-hover:visible a[data-href*="docs.nvidia.com/cuda/parallel-thread-execution"]');
    await until("the hover", () => command("Show or Focus Hover").then(() => appears(link)));
    await page.keyboard.press("Escape");
  },

  async "Show LLVM IR opens in colour, and follows an edit"() {
    await command("MLIR GPU: Show LLVM IR");
    await preview.line(/sreg\.tid\.x/).waitFor();
    await until("colours", async () => (await preview.line(/define/).locator("span > span").count()) > 4);
    await replace(3, 36, 1, "y");
    await preview.line(/sreg\.tid\.y/).waitFor();
  },

  async "the cursor is linked both ways"() {
    await source.click(/store\.async/);
    await highlights(preview, /^[^\n]*llvm\.nvvm\.st\.async[^\n]*$/);
    await preview.click(/sreg\.tid\.y/);
    await highlights(source, /^\s*%thread[^\n]*$/);
    await goTo(84, 3);
    await highlights(preview, /ret\si32/);
    await goTo(88, 3);
    await highlights(preview, /ret\svoid/);
  },

  async "a broken source shows the rest and the reason, and the preview keeps its place"() {
    await goTo(45, 14);
    await highlights(preview, /add\si32/);
    const top = await preview.top();
    assert.ok(top > 10);
    await page.keyboard.press("Delete");
    await preview.line(/@other/).waitFor();
    await preview.line(/line\s45:\serror/).waitFor();
    await page.keyboard.insertText(".");
    await until("the same place", async () => Math.abs((await preview.top()) - top) <= 1);
  },

  async "the preview follows the level and the target"() {
    await goTo(1, 1);
    await preview.line(/define/).waitFor();
    await choose("Select Optimisation Level", "-O2");
    await preview.line(/mul\si32.*81/).waitFor();
    await choose("Select Target", "sm_100a");
    await status("sm_100a").waitFor();
    await command("MLIR GPU: Show PTX");
    await preview.line(/\.target\ssm_100a/).waitFor();
    await choose("Select Target", "Default");
    await status("No target").waitFor();
  },

  async "settings take effect at once, and a wrong server is named"() {
    configure({ "mlir-gpu.target": "sm_103a" });
    await status("sm_103a").waitFor();
    await preview.line(/\.target\ssm_103a/).waitFor();
    configure({ "mlir-gpu.serverPath": "${workspaceFolder}/missing" });
    await page.locator(".notification-list-item-message", { hasText: /missing.*no such program/ }).waitFor();
    await preview.line(/not\srunning/).waitFor();
    configure({ "mlir-gpu.mlirVersion": "22" });
    await status("MLIR 22").waitFor();
    await error.waitFor({ state: "attached" });
    await choose("Select MLIR Version", "2026-08");
    await error.waitFor({ state: "detached" });
  },

  async "a restarted server takes over"() {
    await command("MLIR GPU: Restart Server");
    await status("MLIR 22").waitFor();
    await error.waitFor({ state: "attached" });
  },
};

try {
  for (const [name, check] of Object.entries(checks)) {
    console.log(name);
    await check();
  }
} catch (failure) {
  await page.screenshot({ path: `${workspace}/failure.png` });
  console.log(`See ${workspace}/failure.png`);
  throw failure;
} finally {
  await browser.close();
}
