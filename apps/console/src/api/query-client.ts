import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { isTransient, statusOf } from './errors';

export function createQueryClient(): QueryClient {
  // The session's gate then finds out for itself that the key has expired.
  function onError(error: Error): void {
    if (statusOf(error) === 401 && client.getQueryState(['me'])?.status === 'success') {
      void client.invalidateQueries({ queryKey: ['me'] }, { cancelRefetch: false });
    }
  }
  const client = new QueryClient({
    queryCache: new QueryCache({ onError }),
    mutationCache: new MutationCache({ onError }),
    defaultOptions: {
      queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && isTransient(error) },
      // Some answers hold secrets, which should not outlive the dialog that shows them.
      mutations: { networkMode: 'always', gcTime: 0 },
    },
  });
  return client;
}
