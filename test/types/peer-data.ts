import { connectLocal, createRooms, createServer, defineGame, type Peer, run, type Server } from "wildwire";
import { listen } from "wildwire/node";
import { simulate } from "wildwire/testing";

interface Profile {
  level: number;
}

const game = defineGame({});
const server = createServer<Profile>(game);

server.onJoin((peer) => peer.data.level satisfies number);
server.onLeave((peer) => peer satisfies Peer);
server.peers[0].data satisfies Profile;
server satisfies Server;
run(server);

void listen(server, { auth: async ({ name }) => ({ name, account: name, data: { level: 1 } }) });
// @ts-expect-error: guests have no data
void listen(server, { auth: "guests" });
// @ts-expect-error: the data is missing
void listen(server, { auth: ({ name }) => ({ name }) });
// @ts-expect-error: the data is of another type
void listen(server, { auth: ({ name }) => ({ name, data: { level: "one" } }) });
void listen(createServer<Profile | undefined>(game), { auth: "guests" });
// @ts-expect-error: nothing is known of the data until its type is given
createServer(game).onJoin((peer) => peer.data.level);

const rooms = createRooms<Profile>(game, (room) => room.onJoin((peer) => peer.data.level));
// @ts-expect-error: guests have no data
void listen(rooms, { auth: "guests" });

void connectLocal(server, { data: { level: 1 } });
// @ts-expect-error: the data is missing
void connectLocal(server);

const net = simulate(server);
net.peerOf(net.join({ data: { level: 1 } })).data.level satisfies number;
// @ts-expect-error: the data is missing
net.join();
