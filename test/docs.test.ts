// Each ```ts block of the README and the docs is a whole program. A line that ends in `// → text` must print that text.

import { execFile } from "node:child_process";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { afterAll, beforeAll, expect, test } from "vitest";

const root = fileURLToPath(new URL("..", import.meta.url));
const read = (path) => readFileSync(join(root, path), "utf8");
const pages = ["README.md", ...readdirSync(join(root, "docs")).map((name) => `docs/${name}`)].filter(
  (page) => page.endsWith(".md") && existsSync(join(root, page)),
);

const programs = pages.flatMap((page) => {
  const text = read(page);
  return [...text.matchAll(/^( *)```ts\n(.*?)^\1```$/gms)].map(({ 2: code, index }) => {
    const line = text.slice(0, index).split("\n").length;
    // Blank lines in front make the line numbers in errors those of the page.
    return { page, line, file: `${page.replace("/", "-")}.${line}.ts`, source: "\n".repeat(line) + code };
  });
});

let folder: string;

// A project outside the checkout, in which "wildwire" is the checkout.
beforeAll(() => {
  folder = mkdtempSync(join(tmpdir(), "wildwire-docs-"));
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(root, join(folder, "node_modules/wildwire"), "junction");
  for (const name of ["@types", "jose", "react", "react-dom", "three", "ws"]) {
    symlinkSync(join(root, "node_modules", name), join(folder, "node_modules", name), "junction");
  }
  writeFileSync(join(folder, "package.json"), JSON.stringify({ type: "module" }));
  writeFileSync(
    join(folder, "tsconfig.json"),
    JSON.stringify({ extends: join(root, "tsconfig.json"), include: ["*.ts"] }),
  );
  for (const { file, source } of programs) writeFileSync(join(folder, file), source);
});

afterAll(() => rmSync(folder, { recursive: true }));

function runNode(...args) {
  const options = { cwd: folder, timeout: 30_000, env: { ...process.env, FORCE_COLOR: "0" } };
  return new Promise((resolve) => {
    execFile(process.execPath, args, options, (error, stdout) => {
      const failure = error?.killed ? "It did not exit by itself" : error?.message;
      resolve({ failure, stdout });
    });
  });
}

test("every example in the docs type-checks", async () => {
  expect(programs.length).toBeGreaterThan(0);
  const { failure, stdout } = await runNode(join(root, "node_modules/typescript/bin/tsc"), "--pretty", "false");
  expect(stdout.replace(/^docs-/gm, "docs/").replace(/\.md\.\d+\.ts\((\d+),\d+\)/g, ".md:$1")).toBe("");
  expect(failure).toBeUndefined();
});

// One at a time, since two examples may use the same port.
test.each(programs.map((program) => [`${program.page}:${program.line}`, program]))(
  "the example at %s runs and prints what it says",
  async (_, { file, source }) => {
    const { failure, stdout } = await runNode("--conditions=wildwire-source", file);
    expect(failure).toBeUndefined();
    const promised = [...source.matchAll(/\/\/ → (.*)$/gm)].map(([, text]) => text);
    expect(stdout.split(/\r?\n/)).toEqual(expect.arrayContaining(promised));
  },
);

test("every guarantee names a test that exists", () => {
  const rows = read("docs/guarantees.md")
    .split("\n")
    .filter((line) => /^\| (?!Guarantee|---)/.test(line));
  const unheld = rows.filter((row) => {
    const [, file, words] = row.match(/\(\.\.\/(test\/.*)\): "(.*)"/) ?? [];
    return file === undefined || !read(file).includes(words);
  });
  expect(rows.length).toBeGreaterThan(0);
  expect(unheld).toEqual([]);
});
