import { Button, type ButtonProps } from '@mantine/core';
import { type ReactNode, useState } from 'react';
import { useButtonAction } from '../api/use-action';
import { Confirm, type Question } from './Confirm';

/** For a button in a table's row. */
export const IN_ROW = { size: 'compact-sm', fw: 500 } satisfies ButtonProps;

interface ActionButtonProps<Result> extends ButtonProps {
  action: () => Promise<Result>;
  onDone?: (result: Result) => unknown;
}

/** Acts at once. */
export function ActionButton<Result>({ action, onDone, ...props }: ActionButtonProps<Result>): ReactNode {
  const { isPending, mutate } = useButtonAction(action, onDone);
  return <Button {...props} loading={isPending} onClick={() => mutate()} />;
}

/** Asks first. */
export function ConfirmButton({ text, inRow, ...question }: Question & { text: string; inRow?: boolean }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button {...(inRow && IN_ROW)} onClick={() => setAsking(true)}>
        {text}
      </Button>
      {isAsking && <Confirm {...question} onClose={() => setAsking(false)} />}
    </>
  );
}
