import { getRow, type RowOf, struct, t } from "wildwire";
import { tableFromCsv } from "wildwire/csv";

async function readText(url: URL): Promise<string> {
  if (url.protocol === "file:") return process.getBuiltinModule("node:fs").readFileSync(url, "utf8");
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} could not be loaded: ${response.status}`);
  return response.text();
}

const MAX_AMOUNT = 99;

/** Server and page each read the file, so only a row's number is ever sent. */
export const Items = tableFromCsv(
  {
    label: t.string(),
    kind: t.enum(["material", "crop", "tool"]),
    color: t.string(),
    maxStack: t.int({ min: 1, max: MAX_AMOUNT }),
    price: t.int({ min: 1 }),
    growSeconds: t.int({ min: 0, max: 255 }).default(0),
    /** How many grow from one that is planted. */
    harvest: t.int({ min: 0, max: MAX_AMOUNT }).default(0),
  },
  await readText(new URL("./items.csv", import.meta.url)),
);

export type Item = RowOf<typeof Items>;

export const AXE = getRow(Items, "axe");
export const BERRIES = getRow(Items, "berries");
export const SICKLE = getRow(Items, "sickle");
export const WIRING_TOOL = getRow(Items, "wiringTool");

export const amount = t.int({ min: 1, max: MAX_AMOUNT });
/** Commands name a stack by this and not by its slot, which may have shifted by the time they arrive. */
export const uid = t.int({ min: 1 });

export const Stack = struct({ item: t.row(Items), amount, uid });

export interface Stack {
  readonly item: Item;
  readonly amount: number;
  readonly uid: number;
}
