import type { Client, ClientEntity } from "wildwire";
import { WIRING_TOOL } from "../../shared/items.ts";
import { canSpan, Pole, WIRE_SIGHT_METRES, Wire } from "../../shared/power.ts";
import { stackInHand } from "../own-player.ts";
import { type Menu, type Row, tooFarToSee } from "./menu.ts";

export function poleMenu(client: Client, from: ClientEntity<typeof Pole>): Menu {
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
