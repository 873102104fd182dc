import { ActionIcon, Button, Group, Modal, Textarea } from '@mantine/core';
import { useTimeout } from '@mantine/hooks';
import { IconCheck, IconCopy } from '@tabler/icons-react';
import { type ReactNode, useState } from 'react';

interface CopyProps {
  text: string | (() => string);
  label: string;
  iconOnly?: boolean;
  disabled?: boolean;
}

export function Copy({ text, label, iconOnly, disabled }: CopyProps): ReactNode {
  const [copied, setCopied] = useState(false);
  const [refused, setRefused] = useState<string>();
  const { start } = useTimeout(() => setCopied(false), 1500);

  async function copy(): Promise<void> {
    const value = typeof text === 'string' ? text : text();
    try {
      await navigator.clipboard.writeText(value);
      setCopied(true);
      start();
    } catch {
      // A page served over plain http has no clipboard, nor has a frame that was not allowed it.
      setRefused(value);
    }
  }

  const icon = copied ? <IconCheck size={14} /> : <IconCopy size={14} />;
  return (
    <>
      {iconOnly ? (
        <ActionIcon size="sm" aria-label={label} onClick={() => void copy()}>
          {icon}
        </ActionIcon>
      ) : (
        <Button leftSection={icon} disabled={disabled} onClick={() => void copy()}>
          {label}
        </Button>
      )}
      {refused !== undefined && (
        <Modal opened onClose={() => setRefused(undefined)} title={label}>
          <Textarea
            label="The browser keeps this page from the clipboard. Copy the text from here."
            value={refused}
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
