import type { Declaration } from "./declarations.ts";

const HEIR = /^([^\n]*\bclass .*?) extends (\w+)(?:<([\w, ]+)>)?((?: implements .*)? \{\n)/;
const CONSTRUCTOR = /^( +\/\*\*(?:(?!\*\/)[\s\S])*\*\/\n)? {2}constructor\(.*;\n/m;

/** Shows the members of a class's unexported bases as its own, where they mean the same there. A game sees only the one class. */
export function foldBases(heir: Declaration, exported: ReadonlySet<Declaration>): void {
  const [header, start, name, typeArguments = "", end] = HEIR.exec(heir.code) ?? [];
  const base = header === undefined ? undefined : heir.module.find(name);
  if (header === undefined || base?.kind !== "class" || exported.has(base)) return;
  foldBases(base, exported);
  const [baseHeader, ...lines] = base.code.split("\n");
  const parameters = [...baseHeader.matchAll(/(?:class \w+<|, )(\w+)/g)].map(([, parameter]) => parameter);
  if (parameters.join(", ") !== typeArguments || HEIR.test(base.code)) return;
  const inherited = lines.join("\n").slice(0, -1);
  const members = CONSTRUCTOR.test(heir.code) ? inherited.replace(CONSTRUCTOR, "") : inherited;
  heir.code = `${start}${end}${members}${heir.code.slice(header.length)}`;
  heir.bases.push(base, ...base.bases);
}
