import { useSyncExternalStore } from "react";
import { type Client, entity, singleton, t, watch, watchConnection } from "wildwire";

const Player = entity({ position: t.position(), score: t.int(), bag: t.list(t.string()).ownerOnly() });
const Match = singleton({ phase: t.enum(["lobby", "play"]) });
declare const client: Client;

const players = watch(client, () => client.query(Player));
const [first] = useSyncExternalStore(players.subscribe, players.getSnapshot);
first satisfies { id: number; owned: boolean; position: { x: number }; bag: readonly string[] | undefined };
// @ts-expect-error A snapshot is not the entity.
first.is(Player);
// @ts-expect-error It is read-only.
first.score = 1;

watch(client, () => client.state(Match)).getSnapshot().phase satisfies "lobby" | "play";
watch(client, () => client.get(1, Player)?.score).getSnapshot() satisfies number | undefined;
watchConnection(client).getSnapshot().closeReason?.code satisfies string | undefined;
