import type { Declaration, DeclarationFile } from "./declarations.ts";
import { foldBases } from "./inheritance.ts";

const GROUPS: Readonly<Record<Declaration["kind"], string>> = {
  function: "Functions",
  value: "Values",
  class: "Classes",
  type: "Types",
};
const NOTICE = "`npm run reference` writes this page from the doc comments.";

/** Generic aliases are left out: they are how types are inferred, which a game need not read. */
const PLAIN_TYPE = /^(interface |const |type \w+ =)/;

type Named = readonly [name: string, declaration: Declaration];

/** The reference's pages by file name, from the entry file of each subpath, such as "wildwire/node". */
export function pagesOf(subpaths: ReadonlyMap<string, DeclarationFile>): Map<string, string> {
  const exports = new Map([...subpaths].map(([subpath, file]) => [subpath, namedExports(file, "")]));
  const exported = new Set([...exports.values()].flat().map(([, declaration]) => declaration));
  for (const declaration of exported) foldBases(declaration, exported);
  const fileOf = (subpath: string): string => `${subpath.split("/").at(-1)}.md`;
  const rows = [...exports].map(([subpath, named]) => {
    const callable = named.filter(([name, { kind }]) => kind === "function" && !name.includes("."));
    return `| [${subpath}](${fileOf(subpath)}) | ${callable.map(([name]) => `\`${name}\``).join(", ")} |`;
  });
  return new Map([
    ["README.md", `# API reference\n\n${NOTICE}\n\n| Import from | Functions |\n| --- | --- |\n${rows.join("\n")}\n`],
    ...[...exports].map(([subpath, named]) => [fileOf(subpath), page(subpath, named, exported)] as const),
  ]);
}

function namedExports(file: DeclarationFile, prefix: string): Named[] {
  return file.exports
    .flatMap(([name, found]): Named[] =>
      found.kind === "namespace" ? namedExports(found.module, `${name}.`) : [[prefix + name, found]],
    )
    .sort(([a], [b]) => a.localeCompare(b, "en"));
}

function page(subpath: string, named: readonly Named[], exported: ReadonlySet<Declaration>): string {
  const groups = Object.entries(GROUPS)
    .map(([kind, title]) => ({ title, members: named.filter(([, declaration]) => declaration.kind === kind) }))
    .concat({ title: "Supporting types", members: supportOf(named, exported) })
    .filter(({ members }) => members.length > 0);
  const anchors = new Map<string, number>();
  const link = ([name]: Named): string => {
    // Headings that differ only in case are numbered.
    const slug = name.toLowerCase().replaceAll(".", "");
    const earlier = anchors.get(slug) ?? 0;
    anchors.set(slug, earlier + 1);
    return `[${name}](#${slug}${earlier > 0 ? `-${earlier}` : ""})`;
  };
  const contents = groups.map(({ title, members }) => `**${title}:** ${members.map(link).join(", ")}`);
  const sections = groups.flatMap(({ title, members }) => [`## ${title}`, ...members.flatMap(section)]);
  return `${[`# ${subpath}`, NOTICE, ...contents, ...sections].join("\n\n")}\n`;
}

function section([name, { summary, code }]: Named): string[] {
  return [`### ${name}`, ...(summary ? [summary] : []), `\`\`\`ts\n${code}\n\`\`\``];
}

/** What has no export of its own, but whose members a game meets: base classes, results, options and lists of choices. */
function supportOf(named: readonly Named[], exported: ReadonlySet<Declaration>): Named[] {
  const reached = new Set(named.map(([, declaration]) => declaration));
  for (const declaration of reached) {
    const { code, bases } = declaration;
    const mentioned = [declaration, ...bases].flatMap(({ mentions, module }) =>
      mentions.map((name) => module.find(name)),
    );
    for (const found of mentioned) {
      if (found === undefined || found.kind === "namespace" || exported.has(found)) continue;
      const { name } = found;
      const isBase = new RegExp(`^[^\n]*\\bclass .* extends ${name}\\b[^\n]*\\{`).test(code);
      // Of the fields' classes, only their base has anything to say.
      const isResult = name.endsWith("Field")
        ? name === "Field"
        : found.kind === "class" && code.includes(`): ${name}`);
      if (isBase || isResult || PLAIN_TYPE.test(found.code)) reached.add(found);
    }
  }
  const support = [...reached].filter((declaration) => !exported.has(declaration));
  return support.map((each): Named => [each.name, each]).sort(([a], [b]) => a.localeCompare(b, "en"));
}
