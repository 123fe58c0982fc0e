import { type Client, type CommandDefinition, predict } from "wildwire";
import { simulate } from "wildwire/testing";
import { buildWorld, dropPoint, game, type Keys, LINK, messages, playFrames, Run, seatPlayers } from "./world.ts";

const WARM_UP_SECONDS = 3;
const SECONDS = 60;
const REPEATED_INPUTS = 16;
const FORWARD: Keys = { heading: 0, run: true, jump: false };

/** Sends a new input in every frame, which is twice a tick, repeating the last ones as an honest client does. */
function sendEveryFrame(client: Client): void {
  const inputs = messages.commands?.RunInputs as CommandDefinition<object>;
  let newest = 0;
  client.onFrame(() => {
    if (!client.connected) return;
    const count = Math.min(++newest, REPEATED_INPUTS);
    client.send(inputs, { term: 1, first: newest - count + 1, inputs: Array(count).fill(FORWARD) });
  });
}

/** Two clients race along one line over the hills. There are no walls, which would hold back the faster. */
export async function speedCheatRatio(seed: number): Promise<number> {
  const net = simulate(game, { seed, ...LINK });
  const { step } = await buildWorld(net.server);
  const driver = seatPlayers(net.server, step, () => dropPoint(0, 0));
  const clients = [net.join(), net.join()];
  const [honest, cheat] = clients;
  predict(honest, Run, { step: (await buildWorld(honest)).step, input: () => FORWARD });
  sendEveryFrame(cheat);
  const places = (): number[] => clients.map((client) => driver.entityOf(net.peerOf(client))?.position.x ?? Number.NaN);

  playFrames(net, clients, WARM_UP_SECONDS);
  const starts = places();
  playFrames(net, clients, SECONDS);
  const [honestMetres, cheatMetres] = places().map((x, i) => x - starts[i]);
  net.server.close();
  // Inputs that the server could not read would also gain nothing, and prove nothing.
  if (!(cheatMetres > honestMetres / 2)) throw new Error(`The cheat's inputs were not taken (seed ${seed})`);
  return cheatMetres / honestMetres;
}
