import type { IncomingHttpHeaders } from "node:http";
import { show } from "../core/errors.ts";
import type { Identity, WithData } from "../server/identity.ts";

/** What is known of a client before it is let in. All but `address` is the client's own word. */
export interface AuthRequest {
  readonly token: string | undefined;
  /** The name it asked for, made short and printable, or `"Guest"`. */
  readonly name: string;
  /** The name or code of the room it would join; `undefined` without rooms, or if it is creating or listing them. */
  readonly room: string | undefined;
  /** Whether it asks for a new private room. */
  readonly create: boolean;
  /** The client's IP address. Behind a proxy that is not among `trustedProxies`, it is the proxy's. */
  readonly address: string;
  readonly headers: IncomingHttpHeaders;
}

/** Says who a client is, or returns `undefined` to refuse it. */
export type AuthHook<Data = unknown> = (request: AuthRequest) => Verdict<Data> | Promise<Verdict<Data>>;

type Verdict<Data> = (Identity<Data> & WithData<Data>) | undefined;

export function authHook(auth: "guests" | AuthHook | undefined): AuthHook {
  if (auth === "guests") return ({ name }) => ({ name });
  if (typeof auth === "function") return auth;
  throw new TypeError(
    `auth: ${show(auth)} does not say who may join. Write auth: "guests" to let anyone in, ` +
      "or auth: ({ token }) => ... returning { name } to admit a client and undefined to refuse it",
  );
}

/** Runs the hook. Only a result with a name admits a client, so that a slip such as `return true` does not. */
export async function identify(hook: AuthHook, request: AuthRequest): Promise<Identity | undefined> {
  const identity = await hook(request);
  if (!identity) return undefined;
  if (typeof identity.name !== "string") {
    throw new TypeError(`auth: it returned ${show(identity)} with no name; return { name } or undefined`);
  }
  if (identity.account !== undefined && typeof identity.account !== "string") {
    throw new TypeError(`auth: the account ${show(identity.account)} is not a string`);
  }
  return identity;
}
