import { ActionIcon, Button, Group, Modal, Textarea } from '@mantine/core';
import { useClipboard } from '@mantine/hooks';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface CopyProps {
  text: string | (() => string);
  label: string;
  iconOnly?: boolean;
}

export function Copy({ text, label, iconOnly }: CopyProps): ReactNode {
  const { copy, copied, error, reset } = useClipboard({ timeout: 1500 });
  const value = (): string => (typeof text === 'string' ? text : text());
  const icon = copied ? <IconCheck size={14} /> : <IconCopy size={14} />;
  return (
    <>
      {iconOnly ? (
        <ActionIcon size="sm" aria-label={label} onClick={() => copy(value())}>
          {icon}
        </ActionIcon>
      ) : (
        <Button leftSection={icon} onClick={() => copy(value())}>
          {label}
        </Button>
      )}
      {/* A page served over plain http has no clipboard, nor has a frame that was not allowed it. */}
      {error && (
        <Modal opened onClose={reset} title={label}>
          <Textarea
            label="The browser keeps this page from the clipboard. Copy the text from here."
            value={value()}
            rows={5}
            readOnly
            data-autofocus
            onFocus={(event) => event.target.select()}
          />
        </Modal>
      )}
    </>
  );
}

export function CopyableId({ value, name }: { value: string; name: string }): ReactNode {
  return (
    <Group gap={4} wrap="nowrap">
      <code>{value}</code>
      <Copy text={value} label={`Copy ${name}`} iconOnly />
    </Group>
  );
}
