"""Settings as a real session meets them, from each kind of client."""

import json
from pathlib import Path

import pytest

import lsp_session
from mlir_gpu_server import settings

OLD = "llvm.func @f() {\n  nvvm.barrier0\n  llvm.return\n}\n"  # an error in any version after 22
NEW = 'mlir-version = "2026-08"'
MODULES = """\
module attributes {gpu.container_module} {
  gpu.module @a [#nvvm.target<chip = "sm_80">] {
    llvm.func @f() {

      llvm.return
    }
  }
  gpu.module @b {
    llvm.func @g() {
      llvm.return
    }
  }
}
"""
KERNEL = "llvm.func @k() attributes {nvvm.kernel} {\n  %e = nvvm.elect.sync -> i1\n  llvm.return\n}\n"


class Editor(lsp_session.Session):
    """It keeps every message, and answers the server's requests."""

    def __init__(self, section=None, workspace=None, **options):
        self.section, self.messages = section, []
        super().__init__(can={"workspace": workspace or {}}, **options)

    def _receive(self):
        message = super()._receive()
        self.messages.append(message)
        if "id" in message and "method" in message:
            self._send(id=message["id"], result=[self.section] if "configuration" in message["method"] else None)
        return message

    def sent(self, method):
        for _ in range(2):  # the second comes after our answers to what the first brought
            self.request("workspace/symbol", query="?")
        return [message.get("params") for message in self.messages if message.get("method") == method]

    def complaints(self):
        return [params["message"] for params in self.sent("window/showMessage")]

    def open(self, text, path=None):
        self.uri = path.as_uri() if path else lsp_session.URI
        document = {"uri": self.uri, "languageId": "mlir", "version": 0, "text": text}
        self.notify("textDocument/didOpen", textDocument=document)
        return self.diagnostics()

    def type(self, text):
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        self.notify("textDocument/didChange", textDocument=document, contentChanges=[{"text": text}])

    def save(self):
        self.notify("textDocument/didSave", textDocument={"uri": self.uri})

    def configure(self, values):
        self.notify("workspace/didChangeConfiguration", settings=values)

    def command(self, name, **argument):
        arguments = [{"uri": self.uri} | argument]
        return self.request("workspace/executeCommand", command=f"mlir-gpu.{name}", arguments=arguments)

    def in_force(self, what, line=None):
        self.sent("")
        position = {} if line is None else {"position": {"line": line, "character": 8}}
        status = self.command("status", **position)["result"]
        return status[what], status[f"{what}Source"]

    def until(self, wanted):
        """Waits for diagnostics that pass the test."""
        while not wanted(found := self.diagnostics()):
            pass
        return found


def test_status_names_each_source(tmp_path):
    with Editor() as editor:
        editor.open(MODULES, tmp_path / "a.mlir")
        status = editor.command("status")["result"]
        assert status["chips"].index("sm_90a") < status["chips"].index("sm_100") < status["chips"].index("gfx942")
        assert status["versions"][:2] == ["auto", "22"]
        assert editor.in_force("version") == ("2026-08", "auto")
        assert {editor.in_force("target", line) for line in (None, 0, 1, 2, 3, 4, 5, 6)} == {("sm_80", "ir")}
        assert {editor.in_force("target", line) for line in range(7, 12)} == {(None, None)}

        editor.configure({"mlir-gpu": {"target": "sm_70", "mlirVersion": "2026-08"}})
        assert (editor.in_force("target", 9), editor.in_force("version")) == (
            ("sm_70", "editor"),
            ("2026-08", "editor"),
        )
        (tmp_path / "mlir-gpu.toml").write_text('target = "sm_75"\nmlir-version = 22')
        editor.save()
        assert (editor.in_force("target", 9), editor.in_force("version")) == (("sm_75", "project"), ("22", "project"))
        assert editor.in_force("target", 4) == ("sm_80", "ir")
        editor.type(MODULES + "// mlir-gpu: target=sm_86 version=2026-08")
        assert editor.in_force("target", 4) == ("sm_86", "comment")
        assert editor.in_force("version") == ("2026-08", "comment")


def test_a_choice_wins_until_it_is_taken_back_or_the_file_is_closed():
    text = "// mlir-gpu: version=22 target=sm_80\n" + OLD
    with Editor() as editor:
        assert editor.open(text) == []
        editor.command("choose", version="2026-08", target="sm_90")
        assert editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]
        editor.command("choose", version="")
        assert (editor.in_force("version"), editor.in_force("target")) == (("22", "comment"), ("sm_90", "chosen"))
        assert "did you mean 'sm_90a'?" in editor.command("choose", target="sm90a")["error"]["message"]
        editor.notify("textDocument/didClose", textDocument={"uri": editor.uri})
        editor.request("workspace/symbol", query="?")
        editor.open(text)
        assert editor.in_force("target") == ("sm_80", "comment")


def test_a_watched_file_is_created_overruled_broken_and_deleted(tmp_path):
    (folder := tmp_path / "kernels").mkdir()
    outer, nearer = tmp_path / "mlir-gpu.toml", folder / "mlir-gpu.toml"
    with Editor(workspace={"didChangeWatchedFiles": {"dynamicRegistration": True}}) as editor:
        ((registration,),) = (each["registrations"] for each in editor.sent("client/registerCapability"))
        assert registration["registerOptions"] == {"watchers": [{"globPattern": "**/mlir-gpu.toml"}]}
        assert editor.open(OLD, folder / "a.mlir") == []
        for path, text, errors in [
            (outer, NEW, 1),
            (nearer, "mlir-version = 22", 0),
            (nearer, NEW, 1),
            (nearer, "mlir-version =", 0),
            (nearer, None, 1),
            (outer, None, 0),
        ]:
            path.write_text(text) if text else path.unlink()
            editor.notify("workspace/didChangeWatchedFiles", changes=[{"uri": path.as_uri(), "type": 2 if text else 3}])
            assert len(editor.diagnostics()) == errors
        (complaint,) = editor.complaints()
        assert complaint.startswith(f"{nearer}: not valid TOML")


def test_a_client_that_cannot_watch_follows_on_a_save_a_pause_or_a_status(tmp_path):
    project = tmp_path / "mlir-gpu.toml"
    with Editor() as editor:
        editor.open(OLD, tmp_path / "a.mlir")
        project.write_text(NEW)
        editor.save()
        assert len(editor.diagnostics()) == 1
        project.unlink()
        editor.type(OLD + "\n")
        editor.until(lambda found: not found)
        project.write_text(NEW)
        editor.command("status")
        editor.until(bool)
        assert editor.sent("client/registerCapability") == editor.sent("workspace/configuration") == []


def test_pushed_settings_replace_the_initial_options():
    with Editor(mlirVersion="2026-08", target="sm_80") as editor:
        assert len(editor.open(OLD)) == 1
        editor.configure({"another-server": {}})
        assert editor.in_force("version") == ("2026-08", "editor")
        editor.configure({"mlir-gpu": {"target": ""}})
        assert editor.diagnostics() == []
        assert editor.in_force("target") == (None, None)
        editor.configure({"target": "gfx942"})
        assert editor.in_force("target") == ("gfx942", "editor")


@pytest.mark.parametrize(("first", "target"), [(None, "sm_80"), ({}, "sm_80"), ({"target": "sm_86"}, "sm_86")])
def test_settings_are_pulled(first, target):
    with Editor(first, {"configuration": True}, target="sm_80") as editor:
        editor.open(OLD)
        assert editor.in_force("target") == (target, "editor")
        for editor.section, expected in [({"target": "sm_90"}, "sm_90"), (None, None)]:
            editor.configure(None)
            assert editor.in_force("target")[0] == expected


def test_a_complaint_is_shown_once_until_it_is_mended(tmp_path):
    (project := tmp_path / "mlir-gpu.toml").write_text('mlirVersion = "22"\ntarget = "sm_80"')
    options = {"serverPath": "x", "trace": {"server": "off"}, "mlir-version": "22"}
    in_editor = "mlir-gpu settings: unknown setting 'mlir-version'; did you mean 'mlirVersion'?"
    in_file = f"{project}: unknown setting 'mlirVersion'; did you mean 'mlir-version'?"
    with Editor(**options) as editor:
        for name in "ab":
            editor.open(OLD, tmp_path / f"{name}.mlir")
            editor.save()
            editor.configure({"mlir-gpu": options})
        assert editor.complaints() == [in_editor, in_file]
        assert editor.in_force("target") == ("sm_80", "project")
        for text in ("", 'mlirVersion = "22"'):
            project.write_text(text)
            editor.save()
            editor.sent("")
        assert editor.complaints() == [in_editor, in_file, in_file]


def test_the_slower_checks_follow_the_target():
    def lens(editor, chip):
        while not any(each["command"]["title"].startswith(chip) for each in editor.ask("codeLens")):
            while editor._receive().get("method") != "workspace/codeLens/refresh":
                pass
        return editor.sent("textDocument/publishDiagnostics")[-1]["diagnostics"]

    with Editor(workspace={"codeLens": {"refreshSupport": True}}) as editor:
        assert editor.open(KERNEL) == []
        editor.configure({"mlir-gpu": {"target": "sm_70"}})
        assert "sm_70" in editor.until(bool)[0]["message"]
        editor.command("choose", target="sm_90")
        assert lens(editor, "sm_90") == []
        editor.command("choose", target="")
        editor.type(KERNEL + "// mlir-gpu: target=sm_100")
        assert lens(editor, "sm_100") == []


@pytest.mark.parametrize(
    ("text", "named", "meant"),
    [
        ('taget = "sm_80"', "'taget'", "target"),
        ('version = "22"', "'version'", "mlir-version"),
        ("disabled_codes = []", "'disabled_codes'", "disabled-codes"),
        ("colour = 1", "'colour'", None),
        ("mlir-version = 2026-08", "line 1", 'mlir-version = "2026-08"'),
        ("mlir-version = 2026-08-01", "not 2026-08-01", "2026-08"),
        ("mlir-version = 22.1", "not 22.1", "22"),
        ("mlir-version = 21", "not 21", None),
        ("target = sm_90", "line 1", 'target = "sm_90"'),
        ("target = 90", "not 90", "sm_90"),
        ('target = "SM_90A"', "'SM_90A'", "sm_90a"),
        ('target = "gfx9422"', "'gfx9422'", "gfx942"),
        ("backend-checks = false", "not false", "off"),
        ('disabled-codes = ["wave_size"]', "'wave_size'", "wave-size"),
        ('disabled-codes = "wave-size"', "must be a list", None),
        ("disabled-codes = [[1]]", "[1]", None),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, named, meant):
    (path := tmp_path / "mlir-gpu.toml").write_text(text)
    (complaint,) = settings.from_project(tmp_path / "a.mlir")[1]
    assert complaint.startswith(f"{path}: ") and named in complaint
    assert complaint.partition("did you mean ")[2] == (f"'{meant}'?" if meant else "")


def test_each_setting_of_the_vscode_extension_is_known():
    manifest = json.loads((Path(__file__).parents[2] / "vscode-extension/package.json").read_text())
    declared = manifest["contributes"]["configuration"]["properties"]
    defaults = {name.removeprefix("mlir-gpu."): each.get("default") for name, each in declared.items()}
    assert settings.from_editor(defaults)[1] == []
