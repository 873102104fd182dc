import { createContext, use } from 'react';
import type { Me } from '../api/types';

export const MeContext = createContext<Me | null>(null);

interface Session {
  me: Me;
  isAdmin: boolean;
  /** Sees every tenant. */
  isStaff: boolean;
  /** May change subscriptions. */
  isOwner: boolean;
}

export function useSession(): Session {
  const me = use(MeContext)!;
  return { me, isAdmin: me.role === 'admin', isStaff: me.role !== 'subscriber', isOwner: me.role !== 'support' };
}
