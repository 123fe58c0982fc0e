import { type Guest, randomSecret } from "../runtime/guest.ts";

/** This browser's guest at the server with this host. A page that may not store anything gets a new one. */
export function guestAt(host: string): Guest {
  const key = `wildwire guest ${host}`;
  try {
    const secret = localStorage.getItem(key) ?? randomSecret();
    localStorage.setItem(key, secret);
    // The number is only there between two pages of one tab, so a reload finds it and a duplicated tab does not.
    const tab = sessionStorage.getItem(key);
    sessionStorage.removeItem(key);
    const keepTab = (): void => {
      if (guest.tab !== undefined) sessionStorage[key] ??= guest.tab;
    };
    const guest: Guest = {
      secret,
      tab: tab ? Number(tab) : undefined,
      release: () => removeEventListener("pagehide", keepTab),
    };
    addEventListener("pagehide", keepTab);
    return guest;
  } catch {
    return { secret: randomSecret(), tab: undefined };
  }
}
