"""What the server tells a client that it can do. It names no code, so that the answer need not wait for any."""

from __future__ import annotations

QUICK_FIX, REWRITE, MIGRATE = "quickfix", "refactor.rewrite", "source.migrate"
TOKEN_TYPES = ["comment", "variable", "namespace", "function", "macro", "type", "property", "string", "number"]
TOKEN_TYPES += ["keyword", "enumMember"]

CAPABILITIES = {
    "textDocumentSync": {"openClose": True, "change": 2, "save": True},
    "hoverProvider": True,
    "inlayHintProvider": True,
    "completionProvider": {"triggerCharacters": [*'%^@#!.<"{='], "resolveProvider": True},
    "signatureHelpProvider": {"triggerCharacters": [*"(,%"], "retriggerCharacters": [*" :={[)"]},
    "definitionProvider": True,
    "referencesProvider": True,
    "documentHighlightProvider": True,
    "renameProvider": {"prepareProvider": True},
    "documentLinkProvider": {},
    "documentSymbolProvider": True,
    "workspaceSymbolProvider": True,
    "foldingRangeProvider": True,
    "selectionRangeProvider": True,
    "semanticTokensProvider": {
        "legend": {"tokenTypes": TOKEN_TYPES, "tokenModifiers": ["declaration"]},
        "full": True,
        "range": True,
    },
    "codeActionProvider": {"codeActionKinds": [QUICK_FIX, REWRITE, MIGRATE]},
    "codeLensProvider": {},
    "documentFormattingProvider": True,
    "documentRangeFormattingProvider": True,
    "executeCommandProvider": {
        "commands": ["mlir-gpu.lower", "mlir-gpu.migrate", "mlir-gpu.status", "mlir-gpu.choose"]
    },
    "workspace": {"workspaceFolders": {"supported": True, "changeNotifications": True}},
}
