import type { Entity } from "wildwire";
import { recordDeed } from "../goals/server.ts";
import { itemInHand } from "../items/server.ts";
import { WIRING_TOOL } from "../items/shared.ts";
import { isInReach } from "../land/space.ts";
import { onAction, playerOf, TOO_FAR } from "../players/actions.ts";
import type { World } from "../world.ts";
import { canSpan, Pole, Wire } from "./shared.ts";

/** Shows wires to players who hold the wiring tool, lets them change those, and lights what a generator reaches. */
export function addPower({ server, isNew }: World): void {
  server.setFieldRule(
    Pole,
    "wires",
    (peer) => {
      const player = playerOf(server, peer);
      return player !== undefined && itemInHand(player) === WIRING_TOOL;
    },
    // Every change of tool invalidates its peer, so there is nothing to poll for.
    { everySeconds: Infinity },
  );

  const poles = (): Entity<typeof Pole>[] => server.query(Pole, { copies: true });

  function setWire(from: Entity<typeof Pole>, to: Entity<typeof Pole>, isConnected: boolean): void {
    const change = isConnected ? "add" : "delete";
    from.wires[change](to);
    to.wires[change](from);
    spreadPower(poles());
  }

  const [generator, first] = poles().sort((a, b) => a.id - b.id);
  if (isNew && !generator.isCopy) generator.wires.add(first);
  if (isNew && !first.isCopy) first.wires.add(generator);
  spreadPower(poles());
  // Wires can also change in another zone.
  server.every(1, () => spreadPower(poles()));

  onAction(server, Wire, (player, { from, to, isConnected }) => {
    if (itemInHand(player) !== WIRING_TOOL) return "That needs the wiring tool in hand";
    if (!isInReach(player, from)) return TOO_FAR;
    if (to === undefined || !canSpan(from, to)) return "No wire can go there";
    setWire(from, to, isConnected);
    if (isConnected && to.isPowered) recordDeed(server, player, "wire");
    return undefined;
  });
}

function spreadPower(poles: readonly Entity<typeof Pole>[]): void {
  const powered = new Set(poles.filter((pole) => pole.isGenerator));
  // A set's iterator also visits what is added on the way.
  for (const pole of powered) for (const next of pole.wires) powered.add(next);
  for (const pole of poles) if (!pole.isCopy) pole.isPowered = powered.has(pole);
}
