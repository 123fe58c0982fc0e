import {
  command,
  createServer,
  defineGame,
  entity,
  findRow,
  getRow,
  type RowOf,
  rowsOf,
  struct,
  t,
  table,
  tableFromJson,
} from "wildwire";
import { tableFromCsv } from "wildwire/csv";
import { simulate } from "wildwire/testing";
import { typeOf } from "./expect.ts";

const columns = {
  weight: t.float(),
  kind: t.enum(["material", "tool"]).default("material"),
  note: t.optional(t.string()),
};
const Items = table(columns, { wood: { weight: 1 }, length: { weight: 2, kind: "tool" }, constructor: { weight: 3 } });
type Item = RowOf<typeof Items>;

typeOf(Items.wood).is<{
  readonly name: "wood" | "length" | "constructor";
  readonly id: number;
  readonly weight: number;
  readonly kind: "material" | "tool";
  readonly note: string | undefined;
}>();
typeOf(Items.length).is<Item>();
typeOf(Items.constructor).is<Item>();
typeOf([...Items]).is<Item[]>();
typeOf(rowsOf(Items)).is<readonly Item[]>();
typeOf(findRow(Items, "anything")).is<Item | undefined>();
typeOf(getRow(Items, 7)).is<Item>();
typeOf(table({}, { 1: {}, 2: {} })[1].name).is<"1" | "2">();

// @ts-expect-error There is no such row.
Items.gold;
// @ts-expect-error Rows are frozen.
Items.wood.weight = 2;
// @ts-expect-error A column without a default is needed.
table(columns, { wood: {} });
// @ts-expect-error There is no such column.
table(columns, { wood: { weight: 1, colour: 2 } });
// @ts-expect-error There is no such kind.
table(columns, { wood: { weight: 1, kind: "gem" } });
// @ts-expect-error Other iterables are not tables.
t.row([Items.wood]);

const Stack = struct({ item: t.row(Items), amount: t.int() });
const Recipes = table({ cost: Stack }, { plank: { cost: { item: Items.wood, amount: 2 } } });
typeOf(Recipes.plank.cost.item).is<Item>();

const Player = entity({ hand: t.optional(Stack), favourite: t.row(Items).default(Items.wood) });
const Use = command({ item: t.row(Items) });
const game = defineGame({ entities: { Player }, commands: { Use } });
const server = createServer(game);
const player = server.spawn(Player, { hand: { item: Items.wood, amount: 3 } });
typeOf(player.favourite).is<Item>();
typeOf(simulate(game).join().get(player)?.hand?.item).is<Item | undefined>();
server.onCommand(Use, (_peer, { item }) => typeOf(item).is<Item>());
// @ts-expect-error This is a row of another table.
player.favourite = Recipes.plank;
// @ts-expect-error A name is not a row.
player.favourite = "wood";

const Loaded = tableFromCsv(columns, "");
typeOf(Loaded.wood).is<RowOf<typeof Loaded> | undefined>();
typeOf(getRow(Loaded, "wood").name).is<string>();
typeOf(getRow(tableFromJson(columns, []), "wood").kind).is<"material" | "tool">();
