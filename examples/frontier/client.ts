/// <reference types="vite/client" />

import { type Client, connect, connectLocal } from "wildwire";
import { impairment } from "wildwire/testing";
import { addChat } from "./chat/client.ts";
import { showChests } from "./chests/client.ts";
import { addCombat } from "./combat/client.ts";
import { showCreatures } from "./creatures/client.ts";
import { showFarms } from "./farms/client.ts";
import { showForest } from "./forest/client.ts";
import { showFort } from "./fort/client.ts";
import { game, SOCKET_PATH } from "./game.ts";
import { showGoals } from "./goals/client.ts";
import { showHotbar } from "./items/client.ts";
import { showGains } from "./items/gains.ts";
import { showLandscape } from "./land/client.ts";
import { showMeadow } from "./land/meadow.ts";
import { showNetwork } from "./network/client.ts";
import { notify, offerReload, showNotices } from "./network/notices.ts";
import { showGhost } from "./players/ghost.ts";
import { showRefusals } from "./players/refusals.ts";
import { showPower } from "./power/client.ts";
import { showQuests } from "./quests/client.ts";
import { showShops } from "./shops/client.ts";
import { showShadows } from "./stage/shadows.ts";
import { createStage } from "./stage/stage.ts";
import { askPlayer, type Choice } from "./title/client.ts";
import { addWaypoints } from "./waypoints/client.ts";
import { showYard } from "./yard/client.ts";

const network = impairment();

async function join({ name, isAlone }: Choice): Promise<Client> {
  notify(isAlone ? "Making the island…" : "Connecting…");
  if (!isAlone) return connect(game, new URL(SOCKET_PATH, location.href), { name, via: network });
  // The very same server, in this page. Those who play online never download it.
  const [{ createWorld }, { keepCompany, botCount }] = await Promise.all([
    import("./world.ts"),
    import("./bots/company.ts"),
  ]);
  const server = await createWorld();
  keepCompany(server, botCount(new URLSearchParams(location.search).get("bots")));
  return connectLocal(server, { name });
}

async function play(client: Client): Promise<void> {
  showNotices(client);
  const stage = await createStage(client);
  showLandscape(stage);
  showMeadow(stage);
  showHotbar(stage);
  showGains(stage);
  showYard(stage);
  showFort(stage);
  showCreatures(stage);
  showShadows(stage);
  showChests(stage);
  showFarms(stage);
  showShops(stage);
  showPower(stage);
  addCombat(stage);
  addWaypoints(stage);
  const forest = showForest(stage);
  showRefusals(stage);
  showGoals(stage, forest);
  showQuests(stage);
  addChat(stage);
  showGhost(stage);
  showNetwork(stage, network);
}

// Vite would reload the page after a restart, though the client rejoins by itself. It waits for this promise first.
import.meta.hot?.on("vite:ws:disconnect", () => new Promise(() => undefined));

askPlayer()
  .then(join)
  .then(play)
  .catch((error: unknown) => offerReload("Could not join the game.", error));
