import { useSyncExternalStore } from 'react';

// Each tab has its own key. Staff keys are also kept for new tabs, which a portal's key never is.
const ITEM = 'hookwright.key';
type Store = 'sessionStorage' | 'localStorage';

export const isEmbedded = window.self !== window.top;
export const isPortalKey = (key: string | null): boolean => key?.startsWith('hw_subscriber_') ?? isEmbedded;

/** Browsers may refuse storage to a third-party frame. The key then lives as long as the page. */
function withStore<T>(store: Store, action: (storage: Storage) => T): T | null {
  try {
    return action(window[store]);
  } catch {
    return null;
  }
}

const read = (store: Store): string | null => withStore(store, (storage) => storage.getItem(ITEM));

function write(store: Store, key: string | null): void {
  withStore(store, (storage) => (key ? storage.setItem(ITEM, key) : storage.removeItem(ITEM)));
}

// A frame may share its tab's storage, and must not borrow a staff key from there.
const tabKey = read('sessionStorage');
let current = isEmbedded ? (isPortalKey(tabKey) ? tabKey : null) : (tabKey ?? read('localStorage'));
const listeners = new Set<() => void>();

export const currentKey = (): string | null => current;

export function setKey(key: string | null): void {
  current = key;
  write('sessionStorage', key);
  for (const listener of listeners) listener();
}

export function rememberForNewTabs(): void {
  if (!isEmbedded) write('localStorage', current);
}

export function signOut(): void {
  if (read('localStorage') === current) write('localStorage', null);
  setKey(null);
}

function takeKeyFromAddress(): void {
  const key = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!key) return;
  history.replaceState(history.state, '', location.pathname + location.search);
  setKey(key);
}

export function watchForKeys(): void {
  takeKeyFromAddress();
  // A link that differs only in its key does not load the page again.
  addEventListener('popstate', takeKeyFromAddress);
  // Signing out of one tab signs the same key out of the others.
  addEventListener('storage', ({ key, oldValue, newValue }) => {
    if (key === ITEM && oldValue === current && !newValue) setKey(null);
  });
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useKey = (): string | null => useSyncExternalStore(subscribe, currentKey);
