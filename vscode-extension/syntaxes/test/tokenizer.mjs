// The extension's grammars, loaded as VS Code loads them: from the manifest, into its own engine.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import oniguruma from "vscode-oniguruma";
import textmate from "vscode-textmate";

export const readJson = (path) => JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"));
export const { languages, grammars } = readJson("package.json").contributes;

await oniguruma.loadWASM(readFileSync(createRequire(import.meta.url).resolve("vscode-oniguruma/release/onig.wasm")));
const registry = new textmate.Registry({
  onigLib: Promise.resolve(oniguruma),
  loadGrammar: async (scope) => readJson(grammars.find((each) => each.scopeName === scope).path),
});

/** Each token of the text that has a scope, as its text and its innermost scope less the language's suffix. */
export async function tokens(language, text) {
  const grammar = await registry.loadGrammar(grammars.find((each) => each.language === language).scopeName);
  let state = textmate.INITIAL;
  return text.split("\n").flatMap((line) => {
    const result = grammar.tokenizeLine(line, state);
    state = result.ruleStack;
    return result.tokens
      .filter(({ scopes }) => scopes.length > 1)
      .map(({ startIndex, endIndex, scopes }) => [line.slice(startIndex, endIndex), scopes.at(-1).replace(/\.\w+$/, "")]);
  });
}
