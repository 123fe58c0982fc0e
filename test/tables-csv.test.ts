import { readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { struct, t, table, tableFromJson } from "wildwire";
import { tableFromCsv } from "wildwire/csv";

const COLUMNS = { weight: t.float(), maxStack: t.int().default(50), kind: t.enum(["material", "handTool"]) };
const Items = table(COLUMNS, {
  wood: { weight: 1.5, kind: "material" },
  axe: { weight: 3, maxStack: 1, kind: "handTool" },
});
const HEADER = "Name,weight,maxStack,kind\n";
const PLAIN = `${HEADER}wood,1.5,,material\naxe,3,1,handTool\n`;

const fixture = (name) => readFileSync(new URL(`fixtures/tables/${name}`, import.meta.url), "utf8");

/** Reads one column of cells. */
function read(field, cells, delimiter = ";", options = {}) {
  const lines = cells.map((cell, i) => `r${i}${delimiter}"${cell.replaceAll('"', '""')}"`);
  const rows = tableFromCsv({ value: field }, [`Name${delimiter}value`, ...lines].join("\n"), options);
  return [...rows].map((row) => row.value);
}

describe("a CSV file", () => {
  test.each([
    ["nothing unusual", PLAIN],
    ["--- over the names", PLAIN.replace("Name", "---")],
    ["a byte-order mark and CRLF", `\ufeff${PLAIN.replaceAll("\n", "\r\n")}`],
    ["semicolons and decimal commas", PLAIN.replaceAll(",", ";").replace(".", ",")],
    ["tabs", PLAIN.replaceAll(",", "\t")],
    ["a sep= line", `\ufeffsep=^\n${PLAIN.replaceAll(",", "^")}`],
    ["other spellings", " NAME , Weight,Max Stack,KIND\n wood ,1.5,, MATERIAL\naxe,3,1,hand_tool"],
    ["spaces before quotes", '"Name", "weight", "maxStack", "kind"\n "wood", 1.5, , "material" \naxe, 3, 1, handTool'],
    ["title rows and blank rows", `Items; second draft\nName,Ann\n\n${PLAIN.replaceAll("\n", "\n,,,\n\n")}`],
    ["empty columns on both sides", PLAIN.replace(/^.+$/gm, ",$&,,")],
    ["columns in another order and a short row", "kind,Name,weight,maxStack\nmaterial,wood,1.5\nhandTool,axe,3,1"],
  ])("gives the same table with %s", (_, text) => {
    expect([...tableFromCsv(COLUMNS, text)]).toEqual([...Items]);
  });

  test("from Unreal gives the same table as Unreal's JSON", () => {
    const columns = {
      label: t.string(),
      weight: t.float(),
      price: t.int(),
      stackable: t.bool(),
      kind: t.enum(["material", "tool"]),
      grip: t.vector(),
      damage: t.optional(struct({ min: t.int(), max: t.int() })),
    };
    const rows = [...tableFromCsv(columns, fixture("unreal-items.csv"))];
    expect(rows).toEqual([...tableFromJson(columns, JSON.parse(fixture("unreal-items.json")))]);
    expect(rows[1]).toMatchObject({ name: "Axe", label: "Axe, sharp", stackable: false, grip: { x: 1, y: 2, z: 3 } });
  });

  test("can have a Name column beside ---", () => {
    expect(tableFromCsv({ Name: t.string() }, "---,Name\naxe,Old axe").axe.Name).toBe("Old axe");
  });

  test("may lack a column that has a default, and have extra ones if told to ignore them", () => {
    const text = "Name,Notes,weight,,kind\nwood,burns,1.5,ask Ann,material";
    expect(tableFromCsv(COLUMNS, text, { ignoreExtraColumns: true }).wood).toEqual(Items.wood);
  });

  test.each([
    [`${PLAIN}ore,heavy,,material`, 'Row "ore" (line 4), column weight: "heavy" is not a number'],
    [`"Two\r\nlines"\r\n\r\n${HEADER}ore,1,,gem`, 'Row "ore" (line 5), column kind: "gem" is not one of'],
    [`${HEADER}ore,,,material`, 'Row "ore" (line 2), column weight: a value is needed'],
    [`${HEADER}ore,1,2.5,material`, "column maxStack: 2.5 is not a whole number"],
    [`${PLAIN}wood,1,,material`, 'Row "wood" (line 2) and Row "wood" (line 4) have the same name'],
    [`${HEADER},1,,material`, "Line 2: the row has no name"],
    [`${HEADER}ore,1,5,20,material`, 'Row "ore" (line 2): cell 5, "material", has no heading'],
    [`${PLAIN}ore,"1,,material\n`, "Line 4: a quoted cell must end with a quote"],
    ["Name,weight", "The header (line 1): the column kind is missing"],
    ["Name,weight,kind,colour", 'The header (line 1): the table has no column "colour"'],
    ["Name,weight,kind,Weight", "the column weight is there twice"],
    ["wood,1.5,,material", 'put "Name" or "---" above the column of row names'],
    ["", "no header"],
    [new Uint8Array(3), "decode bytes with a TextDecoder"],
  ])("that is wrong is refused with the place (%#)", (text, message) => {
    expect(() => tableFromCsv(COLUMNS, text)).toThrow(message);
  });
});

describe("a number in a CSV cell", () => {
  test.each([
    ["0,125", 0.125],
    ["1234,567", 1234.567],
    ["1,234.5", 1234.5],
    ["1.234,5", 1234.5],
    ["1.234.567", 1234567],
    ["1\u202f234,5", 1234.5],
    ["1'234.5", 1234.5],
    ["12,34,567", 1234567],
    ["−.5", -0.5],
    ["+1,5E+03", 1500],
  ])("is read from %s", (text, value) => {
    expect(read(t.float64(), [text])).toEqual([value]);
  });

  test.each(["1,2,3", "1.2.3", "1,234 567", "12 34", "0x10", "1e", "-", ".", "5%", "NaN"])("is not %s", (text) => {
    expect(() => read(t.float64(), [text])).toThrow(`column value: "${text}" is not a number`);
  });

  test("that has two readings follows the file's other numbers, or the option", () => {
    expect(read(t.float(), ["1,250", "2,5"])).toEqual([1.25, 2.5]);
    expect(read(t.float(), ["1,250", "2.5"])).toEqual([1250, 2.5]);
    expect(read(t.float(), ["1.250", "2,5"], ",")).toEqual([1250, 2.5]);
    expect(read(t.float(), ["1.250"], ";", { decimalMark: "," })).toEqual([1250]);
    expect(() => read(t.float(), ["2.5"], ";", { decimalMark: "," })).toThrow('with "," as its decimal mark');
  });

  test("is a fraction with a point between commas, and whole in a column of whole numbers", () => {
    expect(read(t.float(), ["1.125"], ",")).toEqual([1.125]);
    expect(read(t.int(), ["1,234", "1.234"])).toEqual([1234, 1234]);
  });

  test.each([
    [t.float(), ["1,250"], ",", '"1,250" could be 1250 or 1.25'],
    [t.float(), ["1.250"], ";", '"1.250" could be 1.25 or 1250'],
    [t.float(), ["1.250", "1.5", "1,5"], ",", '"1.250" could be 1.25 or 1250'],
    [t.int(), ["1.000"], ",", '"1.000" could be 1 or 1000'],
  ])("is never guessed when nothing settles it (%#)", (field, cells, delimiter, message) => {
    expect(() => read(field, cells, delimiter)).toThrow(`Row "r0" (line 2), column value: ${message}`);
  });
});

describe("a CSV cell", () => {
  test("is a flag in any case", () => {
    expect(read(t.bool(), ["True", "FALSE", "yes", "0"])).toEqual([true, false, true, false]);
    expect(() => read(t.bool(), ["maybe"])).toThrow('"maybe" is not true or false');
  });

  test("that is empty is the default, absent, or empty text", () => {
    const fields = [t.string().default("?"), t.optional(t.int()).default(3), t.optional(t.string()), t.string()];
    expect(fields.flatMap((field) => read(field, [""]))).toEqual(["?", 3, undefined, ""]);
  });

  test("keeps its text, with the same line ends on every system", () => {
    expect(read(t.string(), ['a; "b"\r\nc', "(007)"])).toEqual(['a; "b"\nc', "(007)"]);
  });

  test("names a row of another table, directly or by Unreal's row handle", () => {
    const cells = ["AXE", `(DataTable="/Script/Engine.DataTable'/Game/Items'",RowName="wood")`, '(RowName="None")'];
    expect(read(t.optional(t.row(Items)), cells)).toEqual([Items.axe, Items.wood, undefined]);
    expect(() => read(t.row(Items), ["gold"])).toThrow('(line 2), column value: the table has no row called "gold"');
  });

  const Drop = struct({ item: t.row(Items), at: t.vector2d(), note: t.string(), count: t.int().default(1) });

  test("holds nested structs, whose numbers always have decimal points", () => {
    const cell = String.raw`( Item=wood, At=(X=1.250,Y=-2), Note="a, \"b\" (c", Count= )`;
    expect(read(Drop, [cell], ";", { decimalMark: "," })).toEqual([
      { item: Items.wood, at: { x: 1.25, y: -2 }, note: 'a, "b" (c', count: 1 },
    ]);
  });

  test("fills a list or a set from (a,b), and leaves it empty if it is", () => {
    expect(read(t.list(t.float()), ["(1.5, 2)", "()", ""], ";", { decimalMark: "," })).toEqual([[1.5, 2], [], []]);
    expect(read(t.set(t.row(Items)), ["(Axe,wood)", ""])).toEqual([new Set([Items.axe, Items.wood]), new Set()]);
    expect(read(t.list(t.list(t.string(), { maxLength: 2 })), ['((a,"b, c"),())'])).toEqual([[["a", "b, c"], []]]);
    expect(read(t.list(struct({ count: t.int() })), ["((Count=1),(Count=2))"])).toEqual([[{ count: 1 }, { count: 2 }]]);
  });

  test("fills a map from pairs, as Unreal writes them", () => {
    const prices = new Map([
      [Items.wood, 1.5],
      [Items.axe, 20],
    ]);
    expect(read(t.map(t.row(Items), t.float()), ['(("wood", 1.500000),(Axe, 20))', ""])).toEqual([prices, new Map()]);
  });

  test.each([
    [t.list(t.int()), "1", 'column value: "1" is not of the form (a,b)'],
    [t.list(t.int()), "(1,x)", 'column value[1]: "x" is not a number'],
    [t.set(t.int(), { maxLength: 1 }), "(1,2)", "column value: a length of 2 is above its maxLength of 1"],
    [t.map(t.int(), t.int()), "((1,2,3))", "column value: expected [key, value] pairs"],
  ])("that does not fit its collection is an error (%#)", (field, cell, message) => {
    expect(() => read(field, [cell])).toThrow(message);
  });

  test.each([
    ["(X=1,Y=2", "is not of the form (X=1,Y=2)"],
    ["(X=1,Y=2) or so", "is not of the form (X=1,Y=2)"],
    ["(X=1,5,Y=2)", '"5" in "(X=1,5,Y=2)" needs a name'],
    ["(X=1,Y=2,Z=3)", 'it has no member "Z"; it has x, y'],
    ["(X=1,X=2,Y=3)", "X is there twice"],
    ["(X=1,x=2,Y=3)", "x is there twice"],
    ["(X=1,Y=far)", 'column value.y: "far" is not a number'],
  ])("that holds %s is no 2D vector", (cell, message) => {
    expect(() => read(t.vector2d(), [cell])).toThrow(message);
  });
});
