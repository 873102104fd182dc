import { Button, Group, Modal, Stack } from '@mantine/core';
import { type ReactNode, useEffect, useState } from 'react';
import { ErrorNotice } from './Notice';

interface DialogProps {
  title: string;
  onClose: () => void;
  /** Without it, the dialog only informs. */
  submit?: { label: string; run: () => void; danger?: boolean; disabled?: boolean };
  state?: { isPending: boolean; error: Error | null };
  wide?: boolean;
  /** For what is shown only once: a stray click must not close it. */
  sticky?: boolean;
  children: ReactNode;
}

/** Open for as long as it is rendered, so each opening starts afresh. */
export function Dialog({ title, onClose, submit, state, wide, sticky, children }: DialogProps): ReactNode {
  useFocusReturn();
  return (
    <Modal opened onClose={onClose} title={title} size={wide ? 'xl' : 520} closeOnClickOutside={!sticky}>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          event.stopPropagation();
          submit?.run();
        }}
      >
        <Stack>
          {children}
          <ErrorNotice error={state?.error ?? null} />
          <Group justify="flex-end" gap="xs">
            <Button onClick={onClose}>{submit ? 'Cancel' : 'Done'}</Button>
            {submit && (
              <Button
                type="submit"
                variant="filled"
                color={submit.danger ? 'danger' : undefined}
                disabled={submit.disabled}
                loading={state?.isPending}
              >
                {submit.label}
              </Button>
            )}
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}

function useFocusReturn(): void {
  const [opener] = useState(() => document.activeElement as HTMLElement | null);
  useEffect(() => () => opener?.focus(), [opener]);
}
