// Puts the server's wheel and the project's licence where the package takes them from.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";

const python = process.env.PYTHON ?? (process.platform === "win32" ? "python" : "python3");
const environment = "node_modules/.cache/wheel-builder"; // a system's Python may have no pip of its own
const builder = `${environment}/${process.platform === "win32" ? "Scripts" : "bin"}/python`;

rmSync("dist/wheel", { recursive: true, force: true });
execFileSync(python, ["-m", "venv", environment], { stdio: "inherit" });
execFileSync(builder, ["-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", "dist/wheel", ".."], {
  stdio: "inherit",
});
copyFileSync("../LICENSE", "LICENSE");
