import {
  type ClientEntity,
  control,
  createServer,
  defineGame,
  drive,
  entity,
  predict,
  predicted,
  predictedSpawn,
  type Step,
  spawnClaim,
  standIns,
  t,
  type Vec3,
} from "wildwire";
import { simulate } from "wildwire/testing";
import { typeOf } from "./expect.ts";

const Player = entity({
  position: t.position(),
  grounded: t.bool().predictingOnly(),
  speed: t.float(),
  stamina: t.int().ownerOnly(),
});
const Arrow = entity({ position: t.position(), claim: spawnClaim() });
const Walk = control(Player, {
  input: { x: t.float(), jump: t.bool().default(false) },
  predicts: ["position", "grounded"],
});
const Arrows = predictedSpawn(Arrow);
const server = createServer<{ level: number }>(
  defineGame({ entities: { Player, Arrow } }, predicted({ Walk, Arrows })),
);
const client = simulate(server).join({ data: { level: 1 } });

// @ts-expect-error There is no such field.
control(Player, { input: {}, predicts: ["place"] });

const step: Step<typeof Walk> = (player, input) => {
  typeOf(player.position).is<Vec3>();
  typeOf(player.grounded).is<boolean>();
  typeOf(player.stamina).is<number | undefined>();
  typeOf(input.jump).is<boolean>();
  player.position.x += input.x * player.speed;
  // @ts-expect-error Only predicted fields can be written.
  player.speed = 1;
};

const driver = drive(server, Walk, step);
server.onJoin((peer) => {
  driver.give(peer, server.spawn(Player));
  // @ts-expect-error The control is for another type.
  driver.give(peer, server.spawn(Arrow));
  Arrows.confirm(peer, 1, server.spawn(Arrow));
  // @ts-expect-error The spawn is of another type.
  Arrows.confirm(peer, 1, server.spawn(Player));
});
driver.step(server.spawn(Player), { x: 1 });

const prediction = predict(client, Walk, { step, input: () => ({ x: 1 }) });
typeOf(prediction.entity).is<ClientEntity<typeof Player> | undefined>();
typeOf(prediction.state?.grounded).is<boolean | undefined>();
// @ts-expect-error A field without a default must be given.
predict(client, Walk, { step, input: () => ({ jump: true }) });

const arrows = standIns(client, Arrows, {
  handOver: (_name: string, arrow) => typeOf(arrow).is<ClientEntity<typeof Arrow>>(),
  withdraw: (name) => typeOf(name).is<string>(),
});
// @ts-expect-error The stand-ins are strings.
arrows.add(1);
