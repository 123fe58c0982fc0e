import type { Client, ClientEntity } from "wildwire";
import { mirror } from "wildwire/three";
import { WIRING_TOOL } from "../items/shared.ts";
import { stackInHand } from "../players/own-player.ts";
import { type Menu, type Row, tooFarToSee } from "../stage/menu.ts";
import type { Stage } from "../stage/stage.ts";
import { PoleModel } from "./model.ts";
import { canSpan, Pole, WIRE_SIGHT_METRES, Wire } from "./shared.ts";
import { showWires } from "./wires.ts";

/** Draws poles, their lamps, and the wires that the server sends. */
export function showPower({ client, scene, menus }: Stage): void {
  mirror(client, Pole, scene, (pole) => new PoleModel(pole.isGenerator), {
    update: (pole, model) => model.setLit(pole.isPowered),
  });
  showWires(client, scene);
  menus.offer(() => client.query(Pole).map((pole) => poleMenu(client, pole)));
}

function poleMenu(client: Client, from: ClientEntity<typeof Pole>): Menu {
  function row(to: ClientEntity<typeof Pole>): Row {
    const isWired = from.wires?.has(to) === true;
    return {
      item: isWired ? WIRING_TOOL : undefined,
      label: to.name,
      detail: isWired ? "wired" : "no wire",
      use: () => client.send(Wire, { from, to, isConnected: !isWired }),
    };
  }

  const neighbours = (): ClientEntity<typeof Pole>[] => client.query(Pole).filter((to) => canSpan(from, to));
  return {
    place: from,
    rows: () => from.wires && neighbours().map(row),
    unseen: () =>
      stackInHand(client)?.item === WIRING_TOOL ? tooFarToSee(WIRE_SIGHT_METRES) : "Hold a wiring tool to see wires.",
    hints: () => [["F", "connect or cut"]],
  };
}
