import { exec } from "node:child_process";
import { existsSync } from "node:fs";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { promisify } from "node:util";

const GIT = /^(git[+:@]|github:|gitlab:|bitbucket:|gist:)|\.git(#|$)/;
const REGISTRY_OR_URL = /^([\^~]?\d|https?:)/;
const TARBALL = /^file:(.*\.(?:tgz|tar\.gz|tar))$/;

/**
 * Returns the dependency that gives `project` the Wildwire in `packageRoot`. A tarball is copied into the project, so
 * that it installs on other machines too.
 */
export async function provideWildwire(project: string, packageRoot: string): Promise<string> {
  const modules = dirname(packageRoot);
  // npx keeps a package.json beside what it installs, as any project does.
  const installer = basename(modules) === "node_modules" ? await readJson(join(modules, "../package.json")) : {};
  const asked = installer.dependencies?.wildwire ?? installer.devDependencies?.wildwire ?? "";
  if (GIT.test(asked)) {
    const { packages } = await readJson(join(modules, ".package-lock.json"));
    const [, commit] = packages?.["node_modules/wildwire"]?.resolved?.split("#") ?? [];
    // The branch may have moved on from the commit that these templates were written for.
    return withoutCredentials(commit ? `${asked.split("#")[0]}#${commit}` : asked);
  }
  if (REGISTRY_OR_URL.test(asked)) return withoutCredentials(asked);
  const [, path] = TARBALL.exec(asked) ?? [];
  const tarball = path && resolve(modules, "..", path);
  return tarball && existsSync(tarball) ? vendor(project, tarball) : vendorPacked(project, packageRoot);
}

/** A package.json gets committed. */
function withoutCredentials(url: string): string {
  return url.replace(/^((?:git\+)?https?:\/\/)[^/]*@/, "$1");
}

async function vendor(project: string, tarball: string): Promise<string> {
  await cp(tarball, join(project, "vendor", basename(tarball)), { dereference: true });
  return `file:vendor/${basename(tarball)}`;
}

/** For a checkout, a global install, or a tarball that has since been deleted. */
async function vendorPacked(project: string, packageRoot: string): Promise<string> {
  if (!existsSync(join(packageRoot, "dist"))) throw new Error(`Wildwire is not built. Run "npm ci" in ${packageRoot}`);
  // npm would run the prepare script, whose compiler an installed package does not have.
  const manifest = { ...(await readJson(join(packageRoot, "package.json"))), scripts: undefined };
  const stage = await mkdtemp(join(tmpdir(), "wildwire-"));
  try {
    for (const name of [...(manifest.files ?? []), "README.md", "LICENSE"])
      await cp(join(packageRoot, name), join(stage, name), { recursive: true });
    await writeFile(join(stage, "package.json"), JSON.stringify(manifest, undefined, 2));
    const { stdout } = await promisify(exec)("npm pack --loglevel=error", { cwd: stage });
    return await vendor(project, join(stage, stdout.trim()));
  } finally {
    await rm(stage, { recursive: true });
  }
}

/** What is read here of a package.json or of npm's record of an install. */
interface PackageFile {
  readonly files?: readonly string[];
  readonly dependencies?: Readonly<Record<string, string>>;
  readonly devDependencies?: Readonly<Record<string, string>>;
  readonly packages?: Readonly<Record<string, { readonly resolved?: string }>>;
}

async function readJson(path: string): Promise<PackageFile> {
  // Unlike readFile, TextDecoder drops a byte order mark, which npm allows.
  return existsSync(path) ? JSON.parse(new TextDecoder().decode(await readFile(path))) : {};
}
