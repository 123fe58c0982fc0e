import { connect } from "wildwire";
import { game, Player, Said, Say } from "../../runtime/chat.ts";

/** Joins, and says a number every frame until `hush`. */
window.join = async (url) => {
  const client = await connect(game, url);
  const talk = { said: 0, heard: [], news: [] };
  client.onEvent(Said, ({ text }) => talk.heard.push(Number(text)));
  client.onAway(({ code }) => talk.news.push(code));
  client.onBack((how) => talk.news.push(how));
  client.onLeave(Player, () => talk.news.push("leave"));
  const timer = setInterval(() => client.send(Say, { text: String(talk.said++) }), 16);
  Object.assign(window, { client, talk, hush: () => clearInterval(timer) });
  return client.transport;
};
