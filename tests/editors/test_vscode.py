"""The packaged extension in code-server. The checks are in vscode_session.mjs, where they share one page."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

HERE = Path(__file__).parent
EXTENSION = HERE.parents[1] / "vscode-extension"
SETTINGS = {
    "chat.disableAIFeatures": True,
    "editor.minimap.enabled": False,
    "editor.quickSuggestions": {"other": "off"},
    "editor.suggestOnTriggerCharacters": False,
    "extensions.autoCheckUpdates": False,
    "files.autoSave": "off",
    "telemetry.telemetryLevel": "off",
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=900, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr


@contextmanager
def code_server(launcher, package, home):
    """Gives the address of an editor that has the package installed, and the server under test on PATH."""
    for scope in ("User", "Machine"):
        (home / "data" / scope).mkdir(parents=True)
        (home / "data" / scope / "settings.json").write_text(json.dumps(SETTINGS))
    # Extensions activate only under the Node.js that comes with code-server.
    path = os.pathsep.join([str(Path(launcher).parent), str(Path(sys.executable).parent), os.environ["PATH"]])
    environment = os.environ | {f"XDG_{kind}_HOME": str(home) for kind in ("CONFIG", "STATE", "CACHE", "DATA")}
    environment |= {"PATH": path, "EXTENSIONS_GALLERY": "{}"}
    environment["VSCODE_CLI"] = "1"  # or it would take PATH from a login shell
    environment.pop("VSCODE_IPC_HOOK_CLI", None)  # or it would hand over to the editor that runs the tests
    code = [launcher, "--disable-telemetry", "--disable-update-check"]
    code += ["--user-data-dir", home / "data", "--extensions-dir", home / "extensions"]
    run(*code, "--install-extension", package, env=environment)
    code += ["--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy", "--disable-workspace-trust"]
    with subprocess.Popen(code, env=environment, stdout=subprocess.PIPE, text=True, start_new_session=True) as editor:
        try:
            ready = (re.search(r"HTTP server listening on (\S+)", line) for line in editor.stdout)
            yield next(filter(None, ready))[1]
        finally:
            os.killpg(editor.pid, signal.SIGKILL)


def test_the_packaged_extension(program, tmp_path):
    launcher, chromium, node, npm = map(program, ("code-server", "chromium", "node", "npm"))
    program(str(EXTENSION / "node_modules/.bin/playwright-core"))  # from `npm ci`
    package, workspace = tmp_path / "mlir-gpu.vsix", tmp_path / "workspace"
    workspace.mkdir()
    run(npm, "run", "package", "--", "--out", package, cwd=EXTENSION)
    with code_server(launcher, package, tmp_path) as address:
        run(node, HERE / "vscode_session.mjs", chromium, address, workspace)
