import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { type ModuleItem, parseSync, type Span } from "@swc/core";

/** One name, with all of its overloads. */
export interface Declaration {
  readonly name: string;
  readonly kind: "function" | "class" | "value" | "type";
  /** The doc comment of its first statement, as Markdown. */
  summary: string;
  code: string;
  /** Names whose members it takes on, or passes on to its callers. */
  readonly mentions: string[];
  /** The classes whose members `code` has taken in. */
  readonly bases: Declaration[];
  readonly module: DeclarationFile;
}

/** As from `export * as t`. */
export interface Namespace {
  readonly kind: "namespace";
  readonly module: DeclarationFile;
}

type Export = Declaration | Namespace;

const KINDS: Readonly<Record<string, Declaration["kind"]>> = {
  FunctionDeclaration: "function",
  ClassDeclaration: "class",
  VariableDeclaration: "value",
  TsInterfaceDeclaration: "type",
  TsTypeAliasDeclaration: "type",
};
/** The compiler writes each member on a line of its own, with any comment before it. */
const HIDDEN_MEMBER = /^( +\/\*\*(?:(?!\*\/)[\s\S])*\*\/\n)? +(#private|private |protected |(readonly )?_).*;\n/gm;

const files = new Map<string, DeclarationFile>();

/** A .d.ts file as the compiler wrote it. */
export class DeclarationFile {
  private readonly locals = new Map<string, Declaration>();
  private readonly imports = new Map<string, () => Export | undefined>();
  private readonly exported = new Map<string, () => Export | undefined>();
  private readonly path: string;

  static at(path: string): DeclarationFile {
    const file = files.get(path) ?? new DeclarationFile(path);
    files.set(path, file);
    return file;
  }

  private constructor(path: string) {
    const bytes = readFileSync(path);
    this.path = path;
    // swc counts bytes, from 1.
    const textOf = ({ start, end }: Pick<Span, "start" | "end">): string => bytes.toString("utf8", start - 1, end - 1);
    let start = 1;
    for (const item of parseSync(bytes.toString(), { syntax: "typescript" }).body) {
      this.link(item);
      this.addDeclaration(item, textOf({ start, end: item.span.start }), textOf(item.span));
      start = item.span.end;
    }
  }

  /** By name. Throws if one leads nowhere, as when it is marked internal. */
  get exports(): [string, Export][] {
    return [...this.exported].map(([name, find]) => {
      const found = find();
      if (found === undefined) throw new Error(`${this.path}: the export ${name} has no declaration`);
      return [name, found];
    });
  }

  /** What a name means in this file, if Wildwire declares it. */
  find(name: string): Export | undefined {
    return this.locals.get(name) ?? this.imports.get(name)?.();
  }

  private link(item: ModuleItem): void {
    if (!("source" in item) || !item.source?.value.startsWith(".")) return;
    const path = join(dirname(this.path), item.source.value.replace(/\.[jt]s$/, ".d.ts"));
    const from = (name: string) => (): Export | undefined => DeclarationFile.at(path).exported.get(name)?.();
    if (item.type === "ExportAllDeclaration") {
      for (const [name, find] of DeclarationFile.at(path).exported) this.exported.set(name, find);
      return;
    }
    for (const each of item.specifiers) {
      if (each.type === "ImportSpecifier")
        this.imports.set(each.local.value, from((each.imported ?? each.local).value));
      if (each.type === "ExportSpecifier") this.exported.set((each.exported ?? each.orig).value, from(each.orig.value));
      if (each.type === "ExportNamespaceSpecifier")
        this.exported.set(each.name.value, () => ({ kind: "namespace", module: DeclarationFile.at(path) }));
    }
  }

  private addDeclaration(item: ModuleItem, lead: string, text: string): void {
    if (item.type === "ExportNamedDeclaration" && !item.source) {
      for (const each of item.specifiers)
        if (each.type === "ExportSpecifier")
          this.exported.set((each.exported ?? each.orig).value, () => this.find(each.orig.value));
    }
    const kind = KINDS[(item.type === "ExportDeclaration" ? item.declaration : item).type];
    if (kind === undefined) return;
    const code = text
      .replace(/^(export )?(declare )?/, "")
      .replace(HIDDEN_MEMBER, "")
      .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2));
    const [, name] = /^(?:abstract )?\w+ ([\w$]+)/.exec(code) as RegExpExecArray;
    const [comment = ""] = /\/\*\*(?:(?!\/\*\*)[\s\S])*\*\/(?=\s*$)/.exec(lead) ?? [];
    const mentions = code.replace(/\/\*\*[\s\S]*?\*\//g, "").match(/\b[A-Z]\w+/g) ?? [];
    const earlier = this.locals.get(name);
    if (earlier !== undefined) {
      earlier.code += `\n${comment && `${comment}\n`}${code}`;
      earlier.mentions.push(...mentions);
      return;
    }
    const summary = comment.replace(/^\/\*\*|\*\/$/g, "").replace(/^ \* ?/gm, "");
    this.locals.set(name, { name, kind, summary: summary.trim(), code, mentions, bases: [], module: this });
    if (item.type === "ExportDeclaration") this.exported.set(name, () => this.locals.get(name));
  }
}
