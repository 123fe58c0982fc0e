import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { dirname, format, parse, resolve } from "node:path";
import type { CAC } from "cac";
import type { BakeOptions, CellGrid } from "../destruction/index.ts";
import { choiceOption, numberOption, textOption, textOptions, UsageError } from "./usage.ts";

type Flags = Readonly<Record<string, unknown>>;

const BAR_LENGTH = 20;

/** A bar that redraws itself on a terminal, and a line for each quarter in a log. */
function progressOf(name: string): (share: number) => void {
  let quarters = 0;
  return (share) => {
    const percent = `${Math.floor(100 * share)}%`;
    if (process.stderr.isTTY) {
      const bar = "#".repeat(share * BAR_LENGTH).padEnd(BAR_LENGTH, ".");
      process.stderr.write(`\r\x1b[K${share < 1 ? `${bar} ${percent}` : ""}`);
    } else if (Math.floor(4 * share) > quarters) {
      quarters = Math.floor(4 * share);
      console.error(`Baking ${name}: ${percent}`);
    }
  };
}

function report(path: string, grid: CellGrid, boxes: number, fileBytes: number): string {
  const { size, cellMetres } = grid;
  const whole = (value: number): string => value.toLocaleString("en");
  const kilobytes = (bytes: number): string => `${whole(Math.ceil(bytes / 100) / 10)} kB`;
  const sides = [size.x, size.y, size.z];
  return [
    `${path} (${kilobytes(fileBytes)})`,
    `  size       ${sides.map((side) => Number((side * cellMetres).toFixed(3))).join(" × ")} m`,
    `  cells      ${whole(grid.count)} solid, in a grid of ${sides.join(" × ")} at ${cellMetres} m`,
    `  boxes      ${whole(boxes)}`,
    `  memory     ${kilobytes(grid.bytes)}, shared by every copy`,
    `  materials  ${grid.materialNames.map((name) => JSON.stringify(name)).join(", ")}`,
  ].join("\n");
}

/** A bake that fails halfway leaves the earlier file whole. */
async function replaceFile(path: string, bytes: Uint8Array): Promise<void> {
  const partial = `${path}.${process.pid}.partial`;
  await mkdir(dirname(path), { recursive: true });
  try {
    await writeFile(partial, bytes);
    await rename(partial, path);
  } finally {
    await rm(partial, { force: true });
  }
}

function outputsOf(models: readonly string[], out: unknown): string[] {
  if (out !== undefined && models.length > 1)
    throw new UsageError("--out names one file, but there are several models");
  const outputs = models.map((model) =>
    out === undefined ? format({ ...parse(model), base: undefined, ext: ".cells" }) : textOption("--out", out),
  );
  for (const [index, output] of outputs.entries()) {
    if (/\.(glb|gltf)$/i.test(output) || models.some((model) => resolve(model) === resolve(output)))
      throw new UsageError(`${output} would replace a model. Name a .glb or .gltf to read, and a .cells file to write`);
    if (outputs.indexOf(output) < index) throw new UsageError(`two of the models would both be baked to ${output}`);
  }
  return outputs;
}

async function bakeFiles(models: readonly string[], flags: Flags): Promise<void> {
  const options: BakeOptions = {
    cellMetres: numberOption("--cell-metres", flags.cellMetres, 0.01, 4),
    scale: numberOption("--scale", flags.scale, 1e-6, 1e6),
    fill: choiceOption("--fill", flags.fill, ["auto", "all", "none"]),
    skip: textOptions("--skip", flags.skip),
  };
  const outputs = outputsOf(models, flags.out);
  const { bake, boxesOf, writeGrid } = await import("../destruction/index.ts");
  const { readGltfFile } = await import("../node/gltf-file.ts");
  for (const [index, path] of models.entries()) {
    const model = await readGltfFile(path);
    let grid: CellGrid;
    try {
      grid = bake(model, { ...options, onProgress: progressOf(path) });
    } catch (cause) {
      const advice = (cause as Error).message.slice(path.length);
      const withFlags = advice.replaceAll("cellMetres", "--cell-metres").replace(/(set|Raise) scale/g, "$1 --scale");
      throw new Error(path + withFlags, { cause });
    }
    const bytes = writeGrid(grid);
    await replaceFile(outputs[index], bytes);
    console.log(report(outputs[index], grid, boxesOf(grid).length, bytes.length));
  }
}

export function addBake(cli: CAC): void {
  cli
    .command("bake <...models>", "Turn .glb or .gltf files into destructible cells")
    .option("--out <file>", "Where to write (default: beside the model, ending in .cells)")
    .option("--cell-metres <metres>", "A cell's side", { default: 0.1 })
    .option("--scale <factor>", "Multiplies the model's lengths: 0.01 for centimetres", { default: 1 })
    .option("--skip <node>", "Leave out a node and those beneath it; may be repeated")
    .option("--fill <what>", "auto: all but rooms; all: open shells of any size; none: surfaces only", {
      default: "auto",
    })
    .example("wildwire bake wall.glb --skip door")
    .action(bakeFiles);
}
