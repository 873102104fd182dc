import { notifications } from '@mantine/notifications';
import { useMutation, type UseMutationResult, useQueryClient } from '@tanstack/react-query';
import { messageOf } from './errors';

interface Options {
  /** The screen's subject is gone, so it must not be fetched again. */
  leaves?: boolean;
  onError?: (error: Error) => void;
}

/** A change on the server, after which everything on screen is fetched again. */
export function useAction<Result, Input = void>(
  action: (input: Input) => Promise<Result>,
  onDone?: (result: Result) => unknown,
  { leaves, onError }: Options = {},
): UseMutationResult<Result, Error, Input> {
  const client = useQueryClient();
  return useMutation({
    mutationFn: action,
    onError,
    onSuccess: (result) => {
      void client.invalidateQueries({ queryKey: ['api'], refetchType: leaves ? 'none' : 'active' });
      return onDone?.(result);
    },
  });
}

/** For a lone button, which has no place of its own to show a failure. */
export function useButtonAction<Result>(
  action: () => Promise<Result>,
  onDone?: (result: Result) => unknown,
): UseMutationResult<Result, Error, void> {
  return useAction(action, onDone, {
    onError: (error) => void notifications.show({ color: 'danger', message: messageOf(error), autoClose: 10_000 }),
  });
}
