// The tables for people coming from Unreal and Colyseus, against docs/api and Colyseus's own declarations.

import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";

const ROOT = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(ROOT, path), "utf8");
const readAll = (pattern) => globSync(pattern, { cwd: ROOT }).map(read).join("\n");
const withoutComments = (code) => code.replace(/\/\*\*.*?\*\//gs, "");

/** The types of what the tables write before a dot. */
const RECEIVERS = {
  "": ["Field"],
  abilities: ["Abilities", "ClientAbilities"],
  activation: ["Activation"],
  actor: ["Actor", "ServerActor"],
  client: ["Client"],
  destruction: ["ServerDestruction"],
  driver: ["Driver"],
  entity: ["EntityBasics", "ClientEntityBasics"],
  forest: ["FoliageServer"],
  listener: ["Listener"],
  net: ["Net"],
  peer: ["Peer"],
  playback: ["Playback"],
  prediction: ["Prediction"],
  save: ["Save"],
  server: ["Server"],
  system: ["AbilitySystem"],
};
const declarations = [...readAll("docs/api/*.md").matchAll(/^### (\S+)\n.*?^```ts\n(.*?)^```/gms)].map(
  ([, name, code]) => ({ name, code: withoutComments(code) }),
);

function exists(span) {
  const [, path, value] = /^([\w.]*)(?:\(\)|: |$|(?="))(.*)$/.exec(span) ?? [];
  if (path === undefined) return false;
  if (value.startsWith('"') && !declarations.some(({ code }) => code.includes(value))) return false;
  if (path === "" || declarations.some(({ name }) => name === path)) return true;
  const [member, receiver] = path.split(".").reverse();
  // A bare word with no call is an option.
  const isHolder = (name) =>
    receiver === undefined ? /(Options|Request)$/.test(name) : RECEIVERS[receiver]?.includes(name);
  const declared = new RegExp(`^  (readonly |get )?${member}${span.endsWith("()") ? "[(<]" : "(\\??:|\\(\\):)"}`, "m");
  return declarations.some(({ name, code }) => isHolder(name) && declared.test(code));
}

function spansIn(page, column) {
  const rows = read(page).match(/^\|.*\|$/gm);
  return rows.flatMap((row) => [...row.split("|")[column].matchAll(/`(.*?)`/g)].map(([, span]) => span));
}

test.each(["docs/from-unreal.md", "docs/from-colyseus.md"])("each Wildwire name in %s exists", (page) => {
  const spans = spansIn(page, 2);
  expect(spans.length).toBeGreaterThan(50);
  expect(spans.filter((span) => !exists(span))).toEqual([]);
});

test("a name that is misspelt, or on the wrong object, does not pass", () => {
  const wrong = ["spawnn()", "client.spawn()", "t.integer()", 'relevancy: "never-ever"', ".ownersOnly()", "cullRange"];
  expect(wrong.filter(exists)).toEqual([]);
});

test("each Colyseus name is in its declarations", () => {
  const words = new Set(withoutComments(readAll("node_modules/@colyseus/{core,schema}/build/**/*.d.ts")).match(/\w+/g));
  expect(spansIn("docs/from-colyseus.md", 1).filter((span) => !words.has(span.replace("()", "")))).toEqual([]);
});
