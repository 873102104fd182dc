import { Box } from '@mantine/core';
import { IconChevronRight } from '@tabler/icons-react';
import type { ReactNode } from 'react';

interface DisclosureProps {
  summary: ReactNode;
  open: boolean;
  onChange: (open: boolean) => void;
  children: ReactNode;
}

/** Its children exist, and load their data, only while it is open. */
export function Disclosure({ summary, open, onChange, children }: DisclosureProps): ReactNode {
  return (
    <details className="disclosure" open={open}>
      <summary
        onClick={(event) => {
          event.preventDefault();
          onChange(!open);
        }}
      >
        <IconChevronRight size={14} aria-hidden />
        {summary}
      </summary>
      {open && (
        <Box px="md" pt="xs" pb="md">
          {children}
        </Box>
      )}
    </details>
  );
}
