import { type Client, request, type Server, t } from "wildwire";

const Buy = request({ price: t.int() }, { reply: { left: t.int() }, errors: ["too-poor", "closed"] });
const Ping = request({});

export async function requests(server: Server, client: Client): Promise<number | string> {
  server.onRequest(Buy, (_peer, { price }) => (price > 9 ? "too-poor" : { left: 9 - price }));
  server.onRequest(Buy, async () => ({ left: 1 }));
  server.onRequest(Ping, () => {});
  // @ts-expect-error: not one of its errors
  server.onRequest(Buy, () => "sold-out");
  // @ts-expect-error: the reply is needed
  server.onRequest(Buy, () => {});
  // @ts-expect-error: a request is not a command
  client.send(Ping);

  const result = await client.request(Buy, { price: 1 });
  // @ts-expect-error: there is only a reply once `ok` is known
  result.reply;
  if (result.ok) return result.reply.left;
  return result.error satisfies "too-poor" | "closed" | "failed" | "timeout" | "disconnected";
}
