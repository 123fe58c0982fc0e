interface Names {
  /** What other players call it. */
  readonly name: string;
  /** What tells one player from another across logins, such as a user's id. Guests have none. */
  readonly account?: string;
}

/** Who a client is, as decided before it joins. `data` becomes `peer.data`, and is required once its type is given. */
export type Identity<Data = unknown> = Names & WithData<Data>;

export type WithData<Data> = undefined extends Data ? { readonly data?: Data } : { readonly data: Data };
