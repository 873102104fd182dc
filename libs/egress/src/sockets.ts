import { once } from 'node:events';
import { connect, isIP, type LookupFunction, type Socket } from 'node:net';
import { withoutRootDot, type Endpoint } from './endpoint.js';

// Node drops an attempt when it moves to the next address, and its own 250 ms would drop distant receivers.
// This leaves room for one lost SYN, which is sent again after a second.
const ADDRESS_ATTEMPT_MS = 1_500;

/** Connects to the first of `addresses` that listens, and never resolves the name again. */
export function connectDirectly({ host, port }: Endpoint, addresses: string[], signal: AbortSignal): Promise<Socket> {
  const candidates = addresses.map((address) => ({ address, family: isIP(address) }));
  const lookup: LookupFunction = (_name, _options, callback) => process.nextTick(callback, null, candidates);
  const socket = connect({
    host,
    port,
    lookup,
    autoSelectFamily: true,
    autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_MS,
  });
  return established(socket, 'connect', signal);
}

/** Waits for `event`, and leaves no socket behind on a failure or an abort. */
export async function established<S extends Socket>(socket: S, event: string, signal: AbortSignal): Promise<S> {
  // A TLS alert leaves the socket open, and undici would report the close that follows in place of the alert.
  // This listener also keeps an error from ending the process while the socket changes hands.
  socket.on('error', () => socket.destroy());
  try {
    await once(socket, event, { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}

/** SNI carries names only (RFC 6066); the empty string turns it off. */
export function serverNameOf(host: string): string {
  return isIP(host) ? '' : withoutRootDot(host);
}
